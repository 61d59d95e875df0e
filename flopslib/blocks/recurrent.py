"""Token mixers that carry a state."""

from flopslib.architecture import Block
from flopslib.blocks.stack import IN, reused
from flopslib.errors import InputError
from flopslib.ops import Component, DeltaRule, DepthwiseConv, Linear, Scale, StateSpaceScan


@reused
def gated_delta_net(
    width: int, *, key_heads: int, value_heads: int, key_dim: int, value_dim: int, kernel: int, fused: bool
) -> Block:
    """Gated DeltaNet. `fused` joins its four input projections into two, which changes only what LoRA adapts."""
    if value_heads % key_heads:
        raise InputError(f"linear_num_key_heads ({key_heads}) must divide linear_num_value_heads ({value_heads}).")
    part, values = Component.RECURRENCE_PROJ, value_heads * value_dim
    channels = 2 * key_heads * key_dim + values
    if fused:
        qkv = z = "in_proj_qkvz"
        beta = decay = "in_proj_ba"
        projections = {qkv: channels + values, beta: 2 * value_heads}
    else:
        qkv, z, beta, decay = "in_proj_qkv", "in_proj_z", "in_proj_b", "in_proj_a"
        projections = {qkv: channels, z: values, beta: value_heads, decay: value_heads}
    ops = (
        *(Linear(name, part, IN, width, outputs) for name, outputs in projections.items()),
        DepthwiseConv("conv1d", Component.CONVOLUTION, (qkv,), channels, kernel),
        Scale("dt_bias", Component.RECURRENCE, (decay,), value_heads, value_heads),
        Scale("A_log", Component.RECURRENCE, ("dt_bias",), value_heads, value_heads),
        DeltaRule("core", Component.RECURRENCE, ("conv1d", beta, "A_log"), value_heads, key_dim, value_dim),
        Scale("norm", Component.NORM, ("core", z), value_dim, values),
        Linear("out_proj", part, ("norm",), values, width),
    )
    return Block("linear_attn", ops)


@reused
def mamba2(
    width: int,
    *,
    heads: int,
    head_dim: int,
    state: int,
    groups: int,
    kernel: int,
    chunk: int,
    bias: bool = False,
    out_bias: bool | None = None,
    conv_bias: bool = True,
    norm: bool = True,
    name: str = "mixer",
) -> Block:
    """Mamba-2. Its output is gated, and unless `norm` is off, normed."""
    if heads % groups:
        raise InputError(f"n_groups ({groups}) must divide the number of Mamba heads ({heads}).")
    part, scan, inner = Component.RECURRENCE_PROJ, Component.RECURRENCE, heads * head_dim
    channels = inner + 2 * groups * state
    ops = (
        Linear("in_proj", part, IN, width, inner + channels + heads, bias),
        DepthwiseConv("conv1d", Component.CONVOLUTION, ("in_proj",), channels, kernel, conv_bias),
        Scale("dt_bias", scan, ("in_proj",), heads, heads),
        Scale("A_log", scan, ("dt_bias",), heads, heads),
        StateSpaceScan("core", scan, ("conv1d", "A_log"), heads, head_dim, state, groups, chunk),
        Scale("D", scan, ("core",), heads, 0),
        Scale("norm", Component.NORM, ("D",), inner if norm else 0, inner),
        Linear("out_proj", part, ("norm",), inner, width, bias if out_bias is None else out_bias),
    )
    return Block(name, ops)
