"""Attention whose heads share keys and values in groups."""

from typing import Literal

from flopslib.architecture import Block
from flopslib.blocks.stack import IN, reused
from flopslib.errors import InputError
from flopslib.ops import AttentionCore, Component, Linear, Op, Scale
from flopslib.workload import CausalPairs, Statistic


@reused
def attention(
    width: int,
    heads: int,
    kv_heads: int,
    head_dim: int,
    *,
    v_dim: int | None = None,
    window: int | None = None,
    pairs: Statistic | None = None,
    qkv_bias: bool = False,
    out_bias: bool = False,
    qk_norm: bool | Literal["all_heads"] = False,
    output_gate: bool = False,
    sinks: bool = False,
    indexer: tuple[Op, ...] = (),
    fused: str | None = None,
    out: str = "o_proj",
    name: str = "self_attn",
) -> Block:
    """Grouped-query attention under a causal mask, a `window` or any other `pairs`.

    `qk_norm` has one head's weights, or those of "all_heads". An output gate comes out of `q_proj`, which doubles.
    `fused` names one projection that gives queries, keys and values. `sinks` are a learned logit for each head.
    """
    if heads % kv_heads:
        raise InputError(f"num_key_value_heads ({kv_heads}) must divide num_attention_heads ({heads}).")
    v_dim = v_dim or head_dim
    part, queries, keys, values = Component.ATTENTION_PROJ, heads * head_dim, kv_heads * head_dim, kv_heads * v_dim
    gate = queries if output_gate else 0
    query, key, value = (fused,) * 3 if fused else ("q_proj", "k_proj", "v_proj")
    ops: list[Op] = [
        Linear(query, part, IN, width, queries + gate + (keys + values if fused else 0), qkv_bias, gate=gate)
    ]
    if not fused:
        ops += Linear(key, part, IN, width, keys, qkv_bias), Linear(value, part, IN, width, values, qkv_bias)
    if qk_norm:
        whole = qk_norm == "all_heads"
        ops.append(Scale("q_norm", Component.NORM, (query,), queries if whole else head_dim, queries))
        ops.append(Scale("k_norm", Component.NORM, (key,), keys if whole else head_dim, keys))
        query, key = "q_norm", "k_norm"
    if sinks:
        ops.append(Scale("sinks", part, (), heads, 0))
    ops += indexer
    mask = pairs or CausalPairs(window)
    ops.append(
        AttentionCore("core", Component.ATTENTION_CORE, (query, key, value), heads, kv_heads, head_dim, v_dim, mask)
    )
    return Block(name, (*ops, Linear(out, part, ("core",), heads * v_dim, width, out_bias)))
