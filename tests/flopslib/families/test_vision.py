import pytest

import flopslib
from flopslib.families.vision.grids import WindowPairs
from flopslib.workload import Batch


def added(model, *images):
    return model.train_flops([4096], images=images) - model.train_flops([4096])


@pytest.mark.parametrize(
    ("name", "images", "flops"),
    [  # Traced from the real towers.
        ("qwen2.5-vl-7b", [(1, 46, 70)], 13_126_492_323_840),
        ("qwen2.5-vl-7b", [(4, 20, 30)], 9_391_331_082_240),
        ("qwen3-vl-2b", [(1, 28, 36), (1, 16, 16)], 2_808_078_139_392),
    ],
)
def test_towers_equal_their_traces(name, images, flops):
    assert added(flopslib.load(name), *images) == flops


def test_windows_at_the_edge_are_smaller():
    cells = [(row // 8, column // 8) for row in range(10) for column in range(22)]
    assert WindowPairs(8).total(Batch([1], [(3, 10, 22)])) == 3 * sum(a == b for a in cells for b in cells)


def test_the_tokens_of_a_gemma_image_see_each_other():
    model = flopslib.load("gemma-3-4b")

    def core(**images):
        return model.estimate([4096], **images).to_pandas().query("component == 'attention_core'").forward_flops.sum()

    layers, heads, head_dim, later_tokens = 34, 8, 256, 256 * 255 // 2
    assert core(images=[(3, 64, 64)]) - core() == 3 * layers * 4 * heads * head_dim * later_tokens


def test_a_kimi_clip_makes_the_tokens_of_one_frame():
    model = flopslib.load("kimi-k2.5")
    assert model.train_flops([64], images=[(4, 16, 16)]) > model.train_flops([64], images=[(1, 16, 16)])
    with pytest.raises(flopslib.InputError, match="make 64 tokens"):
        model.train_flops([63], images=[(4, 16, 16)])


@pytest.mark.parametrize(
    ("source", "grid", "message"),
    [
        ("gemma-3-4b", (1, 32, 32), r"\(t, 64, 64\)"),
        ("llama-4-scout", (1, 48, 24), r"\(t, 24, 24\)"),
        ("gemma-4-e2b", (1, 32, 32), "3 divides"),
        ("kimi-k2.5", (5, 8, 8), "at most 4 frames"),
        ({"model_type": "llama4"}, (1, 24, 24), "no vision tower"),
        ({"model_type": "llama4", "vision_config": {}}, (1, 32, 32), "intermediate_size of 4 times"),
        ({"model_type": "gemma4", "audio_config": {}}, (1, 6, 6), "no vision_config"),
        ({"model_type": "mistral3", "vision_feature_layer": -2}, (1, 4, 4), "vision_feature_layer"),
    ],
)
def test_images_that_a_tower_cannot_take_are_refused(source, grid, message):
    with pytest.raises(flopslib.InputError, match=message):
        added(flopslib.load(source), grid)


def test_a_flat_qwen_config_equals_the_nested_one():
    text = {"hidden_size": 256, "num_hidden_layers": 3, "vocab_size": 1000, "tie_word_embeddings": True}
    flat, nested = (flopslib.load({"model_type": "qwen2_5_vl", **keys}) for keys in (text, {"text_config": text}))
    assert flat.architecture == nested.architecture and flat.architecture.logits.tied


def test_a_nested_decoder_is_read_by_its_own_model_type():
    def components(model_type):
        model = flopslib.load({"model_type": "mistral3", "text_config": {"model_type": model_type}})
        return set(model.estimate([8]).to_pandas().component)

    assert "routed_experts" in components("mistral4") - components("mistral")
    with pytest.raises(flopslib.InputError, match="Unknown model type 'mistrel'"):
        components("mistrel")


@pytest.mark.parametrize("model_type", ["qwen3_vl", "gemma4"])
def test_a_misspelt_key_of_the_tower_is_refused(tmp_path, model_type):
    path = tmp_path / "model.yaml"
    path.write_text(f"model_type: {model_type}\nvision_config: {{hiden_size: 64}}\n")
    with pytest.raises(flopslib.InputError, match="Did you mean 'hidden_size'"):
        flopslib.load(path)
