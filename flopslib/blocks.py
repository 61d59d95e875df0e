"""The blocks that families are made of, with the module names and weight shapes of `transformers`."""

from flopslib.architecture import Block, Layer
from flopslib.errors import InputError
from flopslib.ops import INPUT, AttentionCore, Component, DeltaRule, DepthwiseConv, Embedding, Linear, Op, Scale
from flopslib.workload import CausalPairs

IN = (INPUT,)


def rms_norm(name: str, width: int) -> Block:
    return Block("", (Scale(name, Component.NORM, IN, width, width),))


def pre_norm_layer(width: int, mixer: Block, feed_forward: Block) -> Layer:
    return rms_norm("input_layernorm", width), mixer, rms_norm("post_attention_layernorm", width), feed_forward


def embedding(vocabulary: int, width: int) -> Layer:
    return (Block("", (Embedding("embed_tokens", Component.EMBEDDING, (), vocabulary, width),)),)


def head(vocabulary: int, width: int, tied: bool) -> Layer:
    logits = Linear("lm_head", Component.HEAD, IN, width, vocabulary, tied=tied, in_all_linear=False)
    return rms_norm("norm", width), Block("", (logits,))


def attention(
    width: int,
    heads: int,
    kv_heads: int,
    head_dim: int,
    *,
    window: int | None = None,
    qkv_bias: bool = False,
    out_bias: bool = False,
    qk_norm: bool = False,
    output_gate: bool = False,
) -> Block:
    """Grouped-query attention. An output gate comes out of `q_proj`, which doubles."""
    if heads % kv_heads:
        raise InputError(f"num_key_value_heads ({kv_heads}) must divide num_attention_heads ({heads}).")
    part, queries, keys = Component.ATTENTION_PROJ, heads * head_dim, kv_heads * head_dim
    ops: list[Op] = [
        Linear("q_proj", part, IN, width, 2 * queries if output_gate else queries, qkv_bias),
        Linear("k_proj", part, IN, width, keys, qkv_bias),
        Linear("v_proj", part, IN, width, keys, qkv_bias),
    ]
    if qk_norm:
        ops.append(Scale("q_norm", Component.NORM, ("q_proj",), head_dim, queries))
        ops.append(Scale("k_norm", Component.NORM, ("k_proj",), head_dim, keys))
    qkv = ("q_norm", "k_norm", "v_proj") if qk_norm else ("q_proj", "k_proj", "v_proj")
    core = AttentionCore(
        "core", Component.ATTENTION_CORE, qkv, heads, kv_heads, head_dim, head_dim, CausalPairs(window)
    )
    return Block("self_attn", (*ops, core, Linear("o_proj", part, ("core",), queries, width, out_bias)))


def latent_attention(
    width: int, heads: int, *, q_rank: int | None, kv_rank: int, nope_dim: int, rope_dim: int, v_dim: int, bias: bool
) -> Block:
    """Multi-head latent attention as it is trained, with keys and values expanded for every head."""
    part, qk_dim = Component.ATTENTION_PROJ, nope_dim + rope_dim
    query: tuple[Op, ...] = (Linear("q_proj", part, IN, width, heads * qk_dim),)
    if q_rank is not None:
        query = (
            Linear("q_a_proj", part, IN, width, q_rank, bias),
            Scale("q_a_layernorm", Component.NORM, ("q_a_proj",), q_rank, q_rank),
            Linear("q_b_proj", part, ("q_a_layernorm",), q_rank, heads * qk_dim),
        )
    qkv = (query[-1].name, "kv_b_proj", "kv_b_proj")
    ops = (
        Linear("kv_a_proj_with_mqa", part, IN, width, kv_rank + rope_dim, bias),
        Scale("kv_a_layernorm", Component.NORM, ("kv_a_proj_with_mqa",), kv_rank, kv_rank),
        Linear("kv_b_proj", part, ("kv_a_layernorm",), kv_rank, heads * (nope_dim + v_dim)),
        AttentionCore("core", Component.ATTENTION_CORE, qkv, heads, heads, qk_dim, v_dim, CausalPairs()),
        Linear("o_proj", part, ("core",), heads * v_dim, width, bias),
    )
    return Block("self_attn", query + ops)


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


def _gated_mlp(prefix: str, part: Component, width: int, inner: int, bias: bool = False) -> tuple[Op, ...]:
    gate, up = f"{prefix}gate_proj", f"{prefix}up_proj"
    return (
        Linear(gate, part, IN, width, inner, bias),
        Linear(up, part, IN, width, inner, bias),
        Linear(f"{prefix}down_proj", part, (gate, up), inner, width, bias),
    )


def mlp(width: int, inner: int, *, bias: bool = False) -> Block:
    return Block("mlp", _gated_mlp("", Component.MLP, width, inner, bias))


def shared_expert(name: str, width: int, inner: int, *, gated: bool = False) -> tuple[Op, ...]:
    ops = _gated_mlp(f"{name}.", Component.SHARED_EXPERT, width, inner) if inner else ()
    gate = Linear(f"{name}_gate", Component.SHARED_EXPERT_GATE, IN, width, 1)
    return (*ops, gate) if gated else ops


def mixture_of_experts(width: int, inner: int, *, experts: int, top_k: int, shared: tuple[Op, ...] = ()) -> Block:
    if top_k > experts:
        raise InputError(f"num_experts_per_tok ({top_k}) exceeds the number of experts ({experts}).")

    def routed(name: str, reads: tuple[str, ...], inputs: int, outputs: int) -> Linear:
        part = Component.ROUTED_EXPERTS
        return Linear(name, part, reads, inputs, outputs, copies=experts, visited=top_k, in_all_linear=False)

    ops = (
        Linear("gate", Component.ROUTER, IN, width, experts, in_all_linear=False),
        routed("experts.gate_up_proj", IN, width, 2 * inner),
        routed("experts.down_proj", ("experts.gate_up_proj",), inner, width),
    )
    return Block("mlp", ops + shared)
