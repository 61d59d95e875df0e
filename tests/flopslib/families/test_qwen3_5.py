"""Qwen3.5, dense and MoE, worked by hand. Sizes are in multiply-adds."""

import pytest

import flopslib

VOCABULARY = 248_320
# Width, layers, query heads, key-value heads, DeltaNet value heads, and the feed-forward block for each token.
SHAPES = {
    "qwen3.5-9b": (4096, 32, 16, 4, 32, 3 * 4096 * 12288),
    "qwen3.5-27b": (5120, 64, 24, 4, 48, 3 * 5120 * 17408),
    "qwen3.5-35b-a3b": (2048, 40, 16, 2, 32, 2048 * 256 + (8 + 1) * 3 * 2048 * 512 + 2048),
    "qwen3.5-397b-a17b": (4096, 60, 32, 2, 64, 4096 * 512 + (10 + 1) * 3 * 4096 * 1024 + 4096),
}
RAGGED = [4096, 1311, 1, 64]


def text_macs(name, lengths):
    width, layers, heads, kv_heads, value_heads, feed_forward = SHAPES[name]
    tokens, pairs = sum(lengths), sum(length * (length + 1) // 2 for length in lengths)
    full, linear = layers // 4, layers - layers // 4
    keys, values = 16 * 128, value_heads * 128
    return {
        # q_proj is twice as wide as the queries, for the output gate.
        "attention_proj": full * tokens * width * 256 * (2 * heads + 2 * kv_heads + heads),
        "attention_core": full * pairs * heads * 2 * 256,
        "recurrence_proj": linear * tokens * width * ((2 * keys + values) + values + 2 * value_heads + values),
        "convolution": linear * tokens * 4 * (2 * keys + values),
        "recurrence": linear * tokens * 3 * value_heads * 128 * 128,
        "head": tokens * width * VOCABULARY,
        "feed_forward": layers * tokens * feed_forward,
    }


def vision_flops(grids, out_width):
    """Forward and training FLOPs of the tower: 27 blocks of width 1152, and a merger of 2 x 2 patches."""
    patches = sum(t * h * w for t, h, w in grids)
    pairs = sum(t * (h * w) ** 2 for t, h, w in grids)
    embedding = patches * (3 * 2 * 16 * 16) * 1152
    blocks = 27 * (patches * (4 * 1152 * 1152 + 2 * 1152 * 4304) + pairs * 2 * 1152)
    merger = patches // 4 * 4608 * (4608 + out_width)
    # Pixels need no gradient, so the patch embedding runs twice and not three times.
    return 2 * (embedding + blocks + merger), 2 * (2 * embedding + 3 * (blocks + merger))


@pytest.mark.parametrize("name", SHAPES)
def test_each_component_of_a_ragged_batch(name):
    step = flopslib.load(name).estimate(RAGGED)
    counted, macs = step.to_pandas().groupby("component").forward_flops.sum(), text_macs(name, RAGGED)
    for component in macs.keys() - {"feed_forward"}:
        assert counted[component] == 2 * macs[component], component
    assert step.train_flops == 6 * sum(macs.values())


def test_the_vision_derivation_gives_the_traced_figures():
    assert vision_flops([(1, 46, 70)], 5120) == (4_020_854_906_880, 12_051_169_320_960)
    assert vision_flops([(1, 28, 36), (1, 16, 16)], 2048) == (1_197_611_679_744, 3_588_361_814_016)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("grids", [[(1, 32, 32)], [(1, 28, 36), (1, 2, 2)], [(8, 16, 24)]])
def test_images_add_the_tower(name, grids):
    step, text = flopslib.load(name).estimate(RAGGED, images=grids), sum(text_macs(name, RAGGED).values())
    assert (step.forward_flops - 2 * text, step.train_flops - 6 * text) == vision_flops(grids, SHAPES[name][0])


def test_a_bare_text_config_is_the_decoder_without_the_tower():
    bare = flopslib.load({"model_type": "qwen3_5_moe_text"})  # its defaults are those of the 35B
    assert bare.train_flops(RAGGED) == 6 * sum(text_macs("qwen3.5-35b-a3b", RAGGED).values())
    assert bare.parameters == 35_107_181_936 - 446_571_248
    with pytest.raises(flopslib.InputError, match="vision tower"):
        bare.estimate(RAGGED, images=[(1, 32, 32)])
