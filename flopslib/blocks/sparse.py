"""Indexers, which pick the keys of sparse attention. Their scores only rank keys, so no gradient reaches them."""

from dataclasses import replace

from flopslib.blocks.stack import IN, reused
from flopslib.ops import Component, IndexerCore, Linear, Op, Scale
from flopslib.workload import CausalPairs

PART = Component.INDEXER_PROJ


def detached(*ops: Op) -> tuple[Op, ...]:
    return tuple(replace(op, detached=True) for op in ops)


@reused
def token_indexer(width: int, q_rank: int, heads: int, dim: int) -> tuple[Op, ...]:
    """DeepSeek's lightning indexer, whose queries come from the latent ones."""
    reads = ("indexer.wq_b", "indexer.k_norm", "indexer.weights_proj")
    return detached(
        Linear("indexer.wq_b", PART, ("q_a_layernorm",), q_rank, heads * dim),
        Linear("indexer.wk", PART, IN, width, dim),
        Scale("indexer.k_norm", Component.NORM, ("indexer.wk",), 2 * dim, dim),
        Linear("indexer.weights_proj", PART, IN, width, heads),
        IndexerCore("indexer.core", Component.INDEXER_CORE, reads, heads, dim, CausalPairs()),
    )


@reused
def block_indexer(width: int, heads: int, dim: int) -> tuple[Op, ...]:
    """MiniMax's indexer, in which each head ranks blocks of keys by their best score."""
    reads = ("indexer.q_norm", "indexer.k_norm")
    return detached(
        Linear("indexer.q_proj", PART, IN, width, heads * dim),
        Linear("indexer.k_proj", PART, IN, width, dim),
        Scale("indexer.q_norm", Component.NORM, ("indexer.q_proj",), dim, heads * dim),
        Scale("indexer.k_norm", Component.NORM, ("indexer.k_proj",), dim, dim),
        IndexerCore("indexer.core", Component.INDEXER_CORE, reads, heads, dim, CausalPairs(), weighted=False),
    )
