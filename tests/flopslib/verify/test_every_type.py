"""Every registered model type against the real one."""

import json
from itertools import islice

import pytest

for package in ("torch", "transformers", "peft"):
    pytest.importorskip(package)

import flopslib  # noqa: E402
from flopslib import catalogue, verify  # noqa: E402
from flopslib.families import known_types  # noqa: E402
from flopslib.verify import configs  # noqa: E402

each_type = pytest.mark.parametrize("model_type", known_types())


@each_type
def test_random_configs_equal_their_trace(model_type):
    for case, comparison in verify.compare_random(model_type, 2):
        assert comparison.differences == [], case


@each_type
def test_a_config_counts_the_same_once_transformers_has_saved_it(model_type):
    """Saving fills in every default and derived list, so this holds ours to those of `transformers`."""
    compared = 0
    for config in [{"model_type": model_type}, *islice(verify.random_configs(model_type), 6)]:
        try:
            model, saved = flopslib.load(config), configs.parse(config).to_dict()
        except Exception:  # Some defaults make no model, and `transformers` refuses some draws.
            continue
        if not model.architecture.vision:
            saved.pop("vision_config", None)
        again = flopslib.load(saved)
        assert (again.parameters, again.train_flops([9001])) == (model.parameters, model.train_flops([9001])), config
        compared += 1
    assert compared


@pytest.mark.parametrize("name", catalogue.names("model"))
def test_a_catalogue_entry_becomes_a_transformers_config_of_the_same_model(name):
    saved = configs.parse(configs.read(name)).to_dict()
    assert flopslib.load(saved).train_flops([9001]) == flopslib.load(name).train_flops([9001])


@pytest.mark.parametrize("name", ["deepseek-v4-flash", "minimax-m3", "nemotron-3-nano-30b-a3b"])
def test_a_yaml_with_another_depth_and_other_experts_equals_its_trace(name, tmp_path):
    edits = {"num_hidden_layers": 6, "num_experts": 9, "num_experts_per_tok": 3}
    (tmp_path / "model.yaml").write_text(json.dumps(catalogue.entry("model", name) | edits))
    comparison = verify.compare(tmp_path / "model.yaml", 200)
    assert comparison.differences == []
    assert max(layer for line in comparison.lines for layer in line.layers) == 5


@pytest.mark.parametrize("decoder", ["mistral", "ministral"])
def test_layer_types_within_mistral3(decoder):
    text = {"model_type": decoder, "num_hidden_layers": 2, "sliding_window": 9, "head_dim": 16}
    text["layer_types"] = ["full_attention", "sliding_attention"]
    config = {"model_type": "mistral3", "text_config": text, "vision_config": {"num_hidden_layers": 1}}
    assert verify.compare(config, 40).differences == []


def test_a_model_that_builds_its_rotary_table_in_each_step():
    rope = {"type": "longrope", "long_factor": [1.0] * 4, "short_factor": [1.0] * 4}
    rope |= {"long_mscale": 1.2, "short_mscale": 1.2, "original_max_position_embeddings": 4096}
    config = {"model_type": "phimoe", "num_hidden_layers": 1, "hidden_size": 256, "rope_scaling": rope}
    assert verify.compare(config, 40).differences == []


def test_lora_on_a_name_that_a_patch_convolution_has_too():
    vision = {"depth": 1, "deepstack_visual_indexes": [], "out_hidden_size": 4096}
    config = {"model_type": "qwen3_vl", "text_config": {"num_hidden_layers": 1}, "vision_config": vision}
    assert verify.compare(config, 40, images=[(1, 4, 4)], lora=flopslib.LoRA(3, "proj")).differences == []


def test_lora_on_the_weights_of_a_write_sends_no_gradient_through_the_first_mixer():
    config = {"model_type": "qwen4_text", "num_hidden_layers": 2, "full_attention_interval": 2}
    assert verify.compare(config, 40, lora=flopslib.LoRA(3, "block_inject_weight")).differences == []


def test_an_image_that_is_longer_than_the_window_and_sees_all_of_itself():
    text = {"num_hidden_layers": 2, "sliding_window": 5}
    config = {"model_type": "gemma4_unified", "text_config": text, "vision_config": {}}
    assert verify.compare(config, 40, images=[(2, 9, 12)]).differences == []
