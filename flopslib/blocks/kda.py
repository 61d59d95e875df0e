"""Kimi Delta Attention: the delta rule with a decay for each channel."""

from flopslib.architecture import Block
from flopslib.blocks.stack import IN, reused
from flopslib.ops import Component, DeltaRule, DepthwiseConv, Linear, Scale


@reused
def kimi_delta_attention(width: int, *, heads: int, head_dim: int, kernel: int, low_rank: bool = True) -> Block:
    """If `low_rank`, the decay and the output gate each pass through the width of one head."""
    part, inner = Component.RECURRENCE_PROJ, heads * head_dim

    def gate(name: str) -> tuple[Linear, ...]:
        if not low_rank:
            return (Linear(f"{name}_proj", part, IN, width, inner),)
        down = Linear(f"{name}_a_proj", part, IN, width, head_dim)
        return down, Linear(f"{name}_b_proj", part, (down.name,), head_dim, inner)

    qkv, decay, output_gate = ("q_proj", "k_proj", "v_proj"), gate("forget_gate.f"), gate("g")
    ops = (
        *(Linear(name, part, IN, width, inner) for name in qkv),
        DepthwiseConv("conv1d", Component.CONVOLUTION, qkv, 3 * inner, kernel),
        *decay,
        Scale("forget_gate.dt_bias", Component.RECURRENCE, (decay[-1].name,), inner, inner),
        Scale("forget_gate.A_log", Component.RECURRENCE, ("forget_gate.dt_bias",), heads, inner),
        Linear("b_proj", part, IN, width, heads),
        DeltaRule("core", Component.RECURRENCE, ("conv1d", "b_proj", "forget_gate.A_log"), heads, head_dim, head_dim),
        *output_gate,
        Scale("o_norm", Component.NORM, ("core", output_gate[-1].name), head_dim, inner),
        Linear("o_proj", part, ("o_norm",), inner, width),
    )
    return Block("self_attn", ops)
