"""Gemma 4's blocks: shared keys and values, per-layer inputs, and experts beside an MLP."""

from dataclasses import replace

from flopslib.architecture import Block, Layer
from flopslib.blocks.feed_forward import GATED, mixture_of_experts, projections
from flopslib.blocks.grouped_query import attention
from flopslib.blocks.stack import IN, reused
from flopslib.ops import Component, Embedding, Linear, Op, Scale

PART, NORM = Component.PER_LAYER_INPUT, Component.NORM
PER_LAYER_INPUTS = "<per-layer inputs>"


@reused
def sharing_attention(
    width: int, heads: int, kv_heads: int, head_dim: int, *, window: int | None, bias: bool, k_eq_v: bool, borrows: bool
) -> Block:
    """If `k_eq_v`, `k_proj` gives the values too. A layer that `borrows` reads both from the last one of its type."""
    whole = attention(width, heads, kv_heads, head_dim, window=window, qkv_bias=bias, out_bias=bias, qk_norm=True)
    ops = {op.name: op for op in whole.ops}
    core, out = ops.pop("core"), ops.pop("o_proj")
    keys, values = f"<keys of window {window}>", f"<values of window {window}>"
    if borrows:
        return Block(whole.name, (ops["q_proj"], ops["q_norm"], replace(core, reads=("q_norm", keys, values)), out))
    if k_eq_v:
        del ops["v_proj"]
    ops["k_norm"] = replace(ops["k_norm"], carried=keys)
    v_norm = Scale("v_norm", NORM, ("k_proj" if k_eq_v else "v_proj",), 0, kv_heads * head_dim, carried=values)
    return Block(whole.name, (*ops.values(), v_norm, replace(core, reads=("q_norm", "k_norm", "v_norm")), out))


@reused
def per_layer_embedding(vocabulary: int, width: int, layers: int, size: int) -> Block:
    """An input of `size` for each layer, looked up and projected from the token's embedding."""
    table = Embedding("embed_tokens_per_layer", PART, (), vocabulary, layers * size)
    projection = Linear("per_layer_model_projection", PART, IN, width, layers * size)
    norm = Scale("per_layer_projection_norm", PART, (projection.name,), size, layers * size)
    return Block("", (table, projection, norm, Op("inputs", PART, (table.name, norm.name), carried=PER_LAYER_INPUTS)))


@reused
def per_layer_input(width: int, size: int) -> Layer:
    gate = Linear("per_layer_input_gate", PART, IN, width, size)
    projection = Linear("per_layer_projection", PART, (gate.name, PER_LAYER_INPUTS), size, width)
    return (Block("", (gate, projection, Scale("post_per_layer_input_norm", NORM, (projection.name,), width, width))),)


@reused
def experts_beside_mlp(width: int, dense_inner: int, inner: int, *, experts: int, top_k: int) -> Block:
    beside = (
        *projections("mlp.", Component.MLP, GATED, width, dense_inner, False),
        Scale("router.scale", Component.ROUTER, IN, width, width),
        Scale("router.per_expert_scale", Component.ROUTER, ("router.proj",), experts, top_k),
        Scale("pre_feedforward_layernorm_2", NORM, IN, width, width),
        Scale("post_feedforward_layernorm_1", NORM, ("mlp.down_proj",), width, width),
        Scale("post_feedforward_layernorm_2", NORM, ("experts.down_proj",), width, width),
    )
    return mixture_of_experts(
        width,
        inner,
        experts=experts,
        top_k=top_k,
        shared=beside,
        router="router.proj",
        router_in_all_linear=True,
        name="",
    )
