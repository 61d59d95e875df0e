"""A model that counts its own FLOPs is believed, whatever the recipe, and the output says so."""

import pytest

import flopslib
from flopslib import InputError, LoRA


class Counted:
    def __init__(self, model_type):
        self.config = {"model_type": model_type}

    def _get_num_floating_point_operations(self, batch_size):
        return 1000 * batch_size


@pytest.mark.parametrize("model_type", ["llama", "homemade"])
@pytest.mark.parametrize("recipe", [{}, {"lora": LoRA(8)}, {"convention": "verl", "mtp_layers": 1}])
def test_it_replaces_ours_and_says_so(model_type, recipe):
    model = flopslib.load(Counted(model_type))
    step = model.estimate([5, 6, 7], **recipe)
    assert step.train_flops == model.train_flops([5, 6, 7], **recipe) == 3000
    assert step.flops_source == "own:Counted._get_num_floating_point_operations"
    assert step.flops_source in repr(step)
    assert step.to_pandas()[["component", "train_flops"]].values.tolist() == [["own_count", 3000]]


def test_its_batch_size_is_the_number_of_rows():
    assert flopslib.load(Counted("llama")).train_flops([5, 6, 7], rows=2) == 2000


def test_it_cannot_stand_for_a_forward_pass():
    with pytest.raises(InputError, match="own count is of a training step"):
        flopslib.load(Counted("llama")).train_flops([5], forward_only=True)
