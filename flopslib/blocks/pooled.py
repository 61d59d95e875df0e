"""Sparse attention whose indexer pools the keys into groups, and picks whole groups."""

from dataclasses import dataclass
from typing import Any

from flopslib.blocks.sparse import PART, detached, token_indexer
from flopslib.blocks.stack import IN, reused
from flopslib.errors import InputError
from flopslib.masks import CompressedPairs, groups_seen
from flopslib.ops import Component, IndexerCore, Linear, Op, Scale
from flopslib.workload import PerDocument


@dataclass(frozen=True)
class PooledPairs(PerDocument):
    """Each query reads `top_k` keys in finished groups of `pool`, and with `tail` its unfinished group too."""

    pool: int
    top_k: int
    tail: bool = True

    def __post_init__(self) -> None:
        if self.top_k % self.pool:
            raise InputError(f"The indexer picks groups of {self.pool} keys, so it cannot pick {self.top_k} keys.")

    def of(self, length: Any) -> Any:
        picked = self.pool * groups_seen(length, self.pool, self.top_k // self.pool)
        return picked + groups_seen(length, 1) - self.pool * groups_seen(length, self.pool) if self.tail else picked


@reused
def gated_pool_indexer(width: int, q_rank: int, heads: int, dim: int, pool: int) -> tuple[Op, ...]:
    """DeepSeek's indexer, over keys that a learned gate pools."""
    *projections, core = token_indexer(width, q_rank, heads, dim)
    gate = Linear("indexer.index_kpool_compress_gate", PART, IN, width, dim, in_all_linear=False)
    positions = Scale("indexer.index_kpool_compress_ape", PART, (gate.name,), pool * dim, dim)
    scores = IndexerCore(core.name, core.component, (*core.reads, positions.name), heads, dim, CompressedPairs(pool))
    return detached(*projections, gate, positions, scores)


@reused
def mean_pool_indexer(width: int, heads: int, dim: int, pool: int) -> tuple[Op, ...]:
    both, reads = "indexer.index_qk_proj", ("indexer.q_layernorm", "indexer.k_layernorm")
    return detached(
        Linear(both, PART, IN, width, (heads + 1) * dim),
        Scale(reads[0], Component.NORM, (both,), dim, heads * dim),
        Scale(reads[1], Component.NORM, (both,), dim, dim // pool),
        IndexerCore("indexer.core", Component.INDEXER_CORE, reads, heads, dim, CompressedPairs(pool), weighted=False),
    )
