"""DeepSeek-V4's blocks: attention over compressed keys, and hyper-connections."""

from flopslib.architecture import Block
from flopslib.blocks.sparse import detached
from flopslib.blocks.stack import IN, reused
from flopslib.errors import InputError
from flopslib.masks import CompressedPairs
from flopslib.ops import INPUT, AttentionCore, Component, IndexerCore, Linear, Op, Scale, StreamMix
from flopslib.workload import CausalPairs


def _compressor(prefix: str, part: Component, width: int, dim: int, rate: int, overlap: bool) -> tuple[Op, ...]:
    """Pools every `rate` tokens into one key. With `overlap`, each token feeds two keys."""
    size = 2 * dim if overlap else dim
    return (
        Linear(f"{prefix}.kv_proj", part, IN, width, size),
        Linear(f"{prefix}.gate_proj", part, IN, width, size),
        Scale(f"{prefix}.position_bias", part, (f"{prefix}.gate_proj",), rate * size, size),
        Scale(f"{prefix}.kv_norm", Component.NORM, (f"{prefix}.kv_proj", f"{prefix}.position_bias"), dim, dim // rate),
    )


@reused
def compressed_indexer(width: int, q_rank: int, heads: int, dim: int, rate: int) -> tuple[Op, ...]:
    part, name = Component.INDEXER_PROJ, "compressor.indexer"
    reads = (f"{name}.q_b_proj", f"{name}.kv_norm", f"{name}.scorer.weights_proj")
    return detached(
        *_compressor(name, part, width, dim, rate, overlap=True),
        Linear(reads[0], part, ("q_a_norm",), q_rank, heads * dim),
        Linear(reads[2], part, IN, width, heads),
        IndexerCore(f"{name}.core", Component.INDEXER_CORE, reads, heads, dim, CompressedPairs(rate), weighted=False),
    )


@reused
def compressed_attention(
    width: int,
    heads: int,
    dim: int,
    *,
    q_rank: int,
    out_groups: int,
    out_rank: int,
    window: int,
    rate: int | None = None,
    top_k: int | None = None,
    indexer: tuple[Op, ...] = (),
) -> Block:
    """All heads read one vector as key and value: those of a window, and if there is a `rate`, compressed ones."""
    if heads * dim % out_groups:
        raise InputError(f"o_groups ({out_groups}) must divide num_attention_heads x head_dim ({heads * dim}).")
    part, grouped = Component.ATTENTION_PROJ, out_groups * out_rank
    compressor = _compressor("compressor", part, width, dim, rate, overlap=bool(indexer)) if rate else ()
    pairs = CompressedPairs(rate, top_k, window) if rate else CausalPairs(window)
    ops = (
        Linear("q_a_proj", part, IN, width, q_rank),
        Scale("q_a_norm", Component.NORM, ("q_a_proj",), q_rank, q_rank),
        Linear("q_b_proj", part, ("q_a_norm",), q_rank, heads * dim),
        Linear("kv_proj", part, IN, width, dim),
        Scale("kv_norm", Component.NORM, ("kv_proj",), dim, dim),
        *compressor,
        *indexer,
        Op("kv", part, ("kv_norm", "compressor.kv_norm") if rate else ("kv_norm",)),
        Scale("sinks", part, (), heads, 0),
        AttentionCore("core", Component.ATTENTION_CORE, ("q_b_proj", "kv", "kv"), heads, 1, dim, dim, pairs),
        # Each output reads one group of heads, which peft's adapters cannot follow.
        Linear("o_a_proj", part, ("core",), heads * dim // out_groups, grouped, in_all_linear=False),
        Linear("o_b_proj", part, ("o_a_proj",), grouped, width),
    )
    return Block("self_attn", ops)


@reused
def hyper_connection(name: str, width: int, streams: int) -> Block:
    """Weights for reading the residual streams, for writing to them, and for mixing them."""
    part, weights = Component.HYPER_CONNECTION, (2 + streams) * streams
    ops = (
        Linear("fn", part, IN, streams * width, weights, in_all_linear=False),
        Scale("scale", part, ("fn",), 3, weights),
        Scale("base", part, ("scale",), weights, weights),
        StreamMix("mix", part, ("base", INPUT), streams, width),
    )
    return Block(name, ops)


@reused
def hyper_head(width: int, streams: int) -> Block:
    """Joins the residual streams into one."""
    part = Component.HYPER_CONNECTION
    ops = (
        Linear("hc_fn", part, IN, streams * width, streams, in_all_linear=False),
        Scale("hc_scale", part, ("hc_fn",), 1, streams),
        Scale("hc_base", part, ("hc_scale",), streams, streams),
    )
    return Block("hc_head", ops)
