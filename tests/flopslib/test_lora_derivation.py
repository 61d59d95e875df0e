"""LoRA on Llama-3.1-8B, worked by hand for any length, rank, targets and packing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import flopslib
from flopslib import InputError, LoRA

LLAMA = flopslib.load("llama-3.1-8b")
LAYERS, D, KV, FF, VOCABULARY = 32, 4096, 1024, 14336, 128256
SHAPES = {"q": (D, D), "k": (D, KV), "v": (D, KV), "o": (D, D), "gate": (D, FF), "up": (D, FF), "down": (FF, D)}
# The maps whose results reach each map's input within a layer.
UPSTREAM = {"q": "", "k": "", "v": "", "o": "q k v", "gate": "q k v o", "up": "q k v o", "down": "q k v o gate up"}


def layer_macs(tokens, pairs, rank, targets, is_first):
    def needs_gradient(sources):
        # The embedding is frozen, so in the first layer only an adapter starts a gradient.
        return not is_first or any(source in targets for source in sources.split())

    macs = 0
    for name, (inputs, outputs) in SHAPES.items():
        back = needs_gradient(UPSTREAM[name])
        macs += tokens * inputs * outputs * (1 + back)
        if name in targets:
            # A learns, and passes a gradient on if the frozen map does. B learns, and always passes one to A.
            macs += tokens * rank * (inputs * (2 + back) + outputs * 3)
    scores = 1 + needs_gradient("q") + needs_gradient("k")
    values = 1 + needs_gradient("q k") + needs_gradient("v")
    return macs + pairs * D * (scores + values)


@given(
    lengths=st.lists(st.integers(1, 131072), min_size=1, max_size=8),
    rank=st.integers(1, 512),
    targets=st.sets(st.sampled_from(sorted(SHAPES)), min_size=1),
    packed=st.booleans(),
)
def test_lora_equals_its_derivation(lengths, rank, targets, packed):
    tokens, pairs = sum(lengths), sum(n * (n + 1) // 2 for n in lengths)
    first, other = (layer_macs(tokens, pairs, rank, targets, is_first) for is_first in (True, False))
    head = 2 * tokens * D * VOCABULARY
    lora = LoRA(rank, [f"{name}_proj" for name in targets])

    step = LLAMA.estimate(lengths, rows=1 if packed else None, lora=lora)

    assert step.train_flops == 2 * (first + (LAYERS - 1) * other + head) == LLAMA.train_flops(lengths, lora=lora)
    assert step.trainable_parameters == LAYERS * rank * sum(sum(SHAPES[name]) for name in targets)


def test_all_linear_is_every_map_but_the_head():
    named = LoRA(16, [f"{name}_proj" for name in SHAPES])
    assert LLAMA.train_flops([512], lora=LoRA(16)) == LLAMA.train_flops([512], lora=named)


def test_routed_experts_are_adapted_only_when_named():
    model = flopslib.load("qwen3-30b-a3b")
    attention = model.estimate([1], lora=LoRA(4)).trainable_parameters
    both = model.estimate([1], lora=LoRA(4, ["all-linear", "experts"])).trainable_parameters
    assert attention == 48 * 4 * (2 * (2048 + 4096) + 2 * (2048 + 512))
    assert both - attention == 48 * 128 * 4 * ((2048 + 2 * 768) + (768 + 2048))


def test_a_misspelt_target_is_refused():
    with pytest.raises(InputError, match=r"'qproj'.*Did you mean 'q_proj'"):
        LLAMA.train_flops([8], lora=LoRA(8, ["qproj", "v_proj"]))
