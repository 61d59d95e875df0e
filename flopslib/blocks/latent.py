"""Multi-head latent attention."""

from flopslib.architecture import Block
from flopslib.blocks.stack import IN, reused
from flopslib.ops import AttentionCore, Component, Latent, Linear, Op, Scale
from flopslib.workload import CausalPairs, Statistic


@reused
def latent_attention(
    width: int,
    heads: int,
    *,
    q_rank: int | None,
    kv_rank: int,
    nope_dim: int,
    rope_dim: int,
    v_dim: int,
    bias: bool,
    pairs: Statistic | None = None,
    indexer: tuple[Op, ...] = (),
) -> Block:
    """Latent attention as it is trained, with keys and values expanded for every head."""
    part, qk_dim = Component.ATTENTION_PROJ, nope_dim + rope_dim
    query: tuple[Op, ...] = (Linear("q_proj", part, IN, width, heads * qk_dim),)
    if q_rank is not None:
        query = (
            Linear("q_a_proj", part, IN, width, q_rank, bias),
            Scale("q_a_layernorm", Component.NORM, ("q_a_proj",), q_rank, q_rank),
            Linear("q_b_proj", part, ("q_a_layernorm",), q_rank, heads * qk_dim),
        )
    qkv, mask = (query[-1].name, "kv_b_proj", "kv_b_proj"), pairs or CausalPairs()
    latent = Latent(q_rank or 0, kv_rank, rope_dim)
    ops = (
        Linear("kv_a_proj_with_mqa", part, IN, width, kv_rank + rope_dim, bias),
        Scale("kv_a_layernorm", Component.NORM, ("kv_a_proj_with_mqa",), kv_rank, kv_rank),
        Linear("kv_b_proj", part, ("kv_a_layernorm",), kv_rank, heads * (nope_dim + v_dim)),
        *indexer,
        AttentionCore("core", Component.ATTENTION_CORE, qkv, heads, heads, qk_dim, v_dim, mask, latent=latent),
        Linear("o_proj", part, ("core",), heads * v_dim, width, bias),
    )
    return Block("self_attn", query + ops)
