"""The call for a training loop: exact at every size of batch, and strict about its input."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import flopslib
from flopslib import InputError, LoRA, Recipe

MISTRAL = flopslib.load("mistral-7b-v0.1")
CHUNKED = flopslib.load({"model_type": "llama4_text", "num_hidden_layers": 1})
SIZES = [1, 64, 4096]


def by_hand(length):
    window = min(length, 4096)
    pairs = window * (window + 1) // 2 + (length - window) * window
    weights = 32 * 4096 * (2 * 4096 + 2 * 1024 + 3 * 14336) + 4096 * 32000
    return 6 * (weights * length + 32 * 2 * 4096 * pairs)


def chunked_by_hand(length):
    whole, rest = divmod(length, 8192)
    pairs = whole * 8192 * 8193 // 2 + rest * (rest + 1) // 2
    weights = 5120 * (2 * 5120 + 2 * 1024 + 16 + 2 * 3 * 8192 + 202048)
    return 6 * (weights * length + 2 * 5120 * pairs)


@given(
    lengths=st.lists(st.integers(1, 9000) | st.integers(1, 2**24) | st.integers(1, 2**40), min_size=1, max_size=6),
    copies=st.sampled_from(SIZES),
)
def test_it_is_exact_for_few_or_many_and_short_or_huge(lengths, copies):
    flops = MISTRAL.train_flops(lengths * copies)
    assert (type(flops), flops) == (int, copies * sum(map(by_hand, lengths)))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("form", [tuple, iter, np.array, lambda lengths: list(np.array(lengths, np.int32))])
def test_lengths_come_in_any_form(form, size):
    assert MISTRAL.train_flops(form([2**30] * size)) == size * by_hand(2**30)
    for length in 9000, 2**30:
        assert CHUNKED.train_flops(form([length] * size)) == size * chunked_by_hand(length)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("bad", [0, -5, 1.5, 4096.0, "7", None, [3], float("nan"), 2**41, 10**400, np.ones(2)])
def test_one_bad_length_is_refused(bad, size):
    for model in MISTRAL, CHUNKED:
        with pytest.raises(InputError, match="seq_lens"):
            model.train_flops([*[100] * (size - 1), bad])


@pytest.mark.parametrize("bad", [[], 4096, None, "4096", np.ones((2, 2), int), np.int64(8), np.ones(300)])
def test_what_is_no_list_of_lengths_is_refused(bad):
    with pytest.raises(InputError, match="seq_lens"):
        MISTRAL.train_flops(bad)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"mtp": 1}, "Did you mean 'mtp_layers'"),
        ({"mtp_layers": -1}, "mtp_layers is -1"),
        ({"convention": "megatron-bridge"}, "Did you mean 'megatron'"),
        ({"recompute": True}, "Unknown recompute"),
        ({"lora": {"rank": 8}}, "flopslib.LoRA"),
        ({"frozen": 3}, "frozen is 3"),
    ],
)
def test_a_bad_recipe_is_refused(keywords, cause):
    with pytest.raises(InputError, match=cause):
        MISTRAL.train_flops([8], **keywords)


def test_equal_recipes_are_one_key():
    assert len({Recipe(LoRA(8), ["head", "mlp"]), Recipe(LoRA(8, ["all-linear"]), ("mlp", "head", "mlp"))}) == 1


def test_names_may_be_typed_as_one_text():
    typed = Recipe(LoRA(8, "q_proj, v_proj"), "head,mlp", recompute="Full", convention="MaxText")
    assert typed == Recipe(LoRA(8, ["q_proj", "v_proj"]), ["head", "mlp"], recompute="full", convention="maxtext")
    assert Recipe(LoRA(8, "ALL-LINEAR"), frozen=None) == Recipe(LoRA(8))


@pytest.mark.parametrize("target", [".*q_proj", "model.layers.0.self_attn.q_proj"])
def test_a_pattern_or_one_layer_is_no_lora_target(target):
    with pytest.raises(InputError, match="Leave out layers or a tower with frozen"):
        MISTRAL.train_flops([8], lora=LoRA(8, target))


def test_counting_loads_no_heavy_package():
    script = "import sys, flopslib; flopslib.load('qwen3-8b').train_flops([4096] * 64); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "flopslib" in loaded
    assert {"numpy", "pandas", "torch"}.isdisjoint(loaded)
