"""What attention masks other than the causal one admit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flopslib.lengths import Pieces
from flopslib.validation import MAX_SIZE
from flopslib.workload import Batch, CausalPairs, Statistic

_MANY = 200
_MOST_TOKENS_IN_64_BITS = 2**31


@dataclass(frozen=True)
class ChunkedPairs(Statistic):
    """Causal pairs within each chunk of a document."""

    chunk: int

    def total(self, batch: Batch) -> int:
        return _total(batch, lambda length: _chunked(length, self.chunk))


@dataclass(frozen=True)
class SelectedPairs(Statistic):
    """Each query reads the `top_k` earlier keys that an indexer picks: as many pairs as a window of that size."""

    top_k: int

    def pieces(self) -> Pieces:
        return CausalPairs(self.top_k).pieces()


@dataclass(frozen=True)
class SelectedBlockPairs(Statistic):
    """Each query reads `top_k` blocks of keys: its own up to itself, and whole earlier ones."""

    block: int
    top_k: int

    def total(self, batch: Batch) -> int:
        block, earlier = self.block, self.top_k - 1
        return _total(batch, lambda length: _chunked(length, block) + block * _groups_seen(length - 1, block, earlier))


@dataclass(frozen=True)
class CompressedPairs(Statistic):
    """Each query reads one key for every `rate` tokens so far, at most `top_k` of them, beside a plain `window`."""

    rate: int
    top_k: int | None = None
    window: int = 0

    def total(self, batch: Batch) -> int:
        near = CausalPairs(self.window).total(batch) if self.window else 0
        return near + _total(batch, lambda length: _groups_seen(length, self.rate, self.top_k))


def _total(batch: Batch, pairs: Callable[[Any], Any]) -> int:
    """The sum over the documents. `pairs` is plain arithmetic, so it takes one length or an array of them."""
    lengths = batch.lengths
    if len(lengths) < _MANY or batch.tokens > _MOST_TOKENS_IN_64_BITS:
        return int(sum(map(pairs, lengths)))
    import numpy as np

    return int(pairs(np.array(lengths, np.int64)).sum())


def _chunked(length: Any, chunk: int) -> Any:
    rest = length % chunk
    return ((length - rest) * (chunk + 1) + rest * (rest + 1)) // 2


def _groups_seen(length: Any, size: int, most: int | None = None) -> Any:
    """The sum of min(position // size, most) over the positions 1 to `length`."""
    whole = length // size
    groups = whole * (length + 1) - size * whole * (whole + 1) // 2
    if most is None:
        return groups
    # No document is longer than MAX_SIZE, and the limit keeps the product within an array's 64 bits.
    beyond = length - min(most * size, MAX_SIZE)
    return groups - _groups_seen(beyond * (beyond > 0), size)
