"""Qwen3-Next-80B-A3B, worked by hand. Sizes are in multiply-adds for one token unless they say otherwise."""

import pytest

import flopslib

D, VOCABULARY = 2048, 151_936
LINEAR_LAYERS, FULL_LAYERS = 36, 12

# Gated DeltaNet: 16 key heads and 32 value heads, all of width 128.
KEYS, VALUES = 16 * 128, 32 * 128
DELTA_PROJ = D * (2 * KEYS + 2 * VALUES) + D * (2 * 32) + VALUES * D  # q k v z; beta and decay; out
CONVOLUTION = 4 * (2 * KEYS + VALUES)
RECURRENCE = 3 * 32 * 128 * 128  # the state is read at the key, written, and read at the query

# Attention: 16 query heads and 2 key-value heads of width 256. q_proj also gives the output gate.
ATTENTION_PROJ = D * (2 * 16 * 256) + 2 * D * (2 * 256) + (16 * 256) * D
PER_PAIR = 16 * (256 + 256)

EXPERT = 3 * D * 512
MOE = D * 512 + 10 * EXPERT + EXPERT + D  # router; 10 of 512 experts; the shared one; its gate


@pytest.fixture(scope="module")
def model():
    return flopslib.load("qwen3-next-80b-a3b")


def forward_flops(length):
    per_token = LINEAR_LAYERS * (DELTA_PROJ + CONVOLUTION + RECURRENCE) + FULL_LAYERS * ATTENTION_PROJ
    per_token += 48 * MOE + D * VOCABULARY
    return 2 * (length * per_token + FULL_LAYERS * PER_PAIR * length * (length + 1) // 2)


def test_the_derivation_gives_the_traced_figure():
    assert 3 * forward_flops(4999) == 115_954_880_544_768


@pytest.mark.parametrize("lengths", [[1], [4096], [4096, 1311, 63], [262_144] * 512])
def test_flops(model, lengths):
    step = model.estimate(lengths)
    assert step.forward_flops == sum(map(forward_flops, lengths))
    assert step.train_flops == model.train_flops(lengths) == 3 * step.forward_flops


def test_parameters(model):
    delta = DELTA_PROJ + CONVOLUTION + 2 * 32 + 128  # with dt_bias, A_log and the gated norm
    attention = ATTENTION_PROJ + 2 * 256  # with q_norm and k_norm
    active = LINEAR_LAYERS * delta + FULL_LAYERS * attention + 48 * (MOE + 2 * D) + 2 * D * VOCABULARY + D
    assert model.active_parameters == active
    assert model.parameters == active + 48 * (512 - 10) * EXPERT == 79_674_391_296


def test_every_fourth_layer_attends(model):
    table = model.estimate([128]).to_pandas()
    assert list(table[table.component == "attention_core"].layer) == list(range(3, 48, 4))
    assert list(table[table.component == "recurrence"].layer) == [index for index in range(48) if index % 4 != 3]


def test_the_chunked_kernel_counts_in_hardware_flops_alone(model):
    rows = model.estimate([4999]).to_pandas().query("layer == 0").set_index("component")
    chunks, size, heads, width = 79, 64, 32, 128  # 4999 tokens are padded to 79 chunks
    # K K^T, Q K^T and scores times values, then a triangular solve for the keys and one for the values.
    within = 2 * chunks * heads * (3 * size * size * width + 2 * size * size * width // 2)
    between = 2 * chunks * size * RECURRENCE
    assert within + between == 23_857_201_152 + 2_650_800_128  # the traced products and solves of one layer
    assert rows.hardware_flops["recurrence_intra_chunk"] == 3 * within
    assert rows.hardware_flops["recurrence_inter_chunk"] == 3 * between
    assert rows.train_flops[["recurrence_intra_chunk", "recurrence_inter_chunk"]].sum() == 0
    assert (rows.train_flops["recurrence"], rows.hardware_flops["recurrence"]) == (6 * 4999 * RECURRENCE, 0)
