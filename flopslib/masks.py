"""What attention masks other than the causal one admit."""

from dataclasses import dataclass

from flopslib.lengths import Pieces
from flopslib.workload import Batch, CausalPairs, Statistic


@dataclass(frozen=True)
class ChunkedPairs(Statistic):
    """Causal pairs within each chunk of a document."""

    chunk: int

    def total(self, batch: Batch) -> int:
        chunk = self.chunk
        parts = (divmod(length, chunk) for length in batch.lengths)
        return sum([whole * chunk * (chunk + 1) + rest * (rest + 1) for whole, rest in parts]) // 2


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
        earlier = sum([_groups_seen(length - 1, self.block, self.top_k - 1) for length in batch.lengths])
        return ChunkedPairs(self.block).total(batch) + self.block * earlier


@dataclass(frozen=True)
class CompressedPairs(Statistic):
    """Each query reads one key for every `rate` tokens so far, at most `top_k` of them, beside a plain `window`."""

    rate: int
    top_k: int | None = None
    window: int = 0

    def total(self, batch: Batch) -> int:
        near = CausalPairs(self.window).total(batch) if self.window else 0
        return near + sum([_groups_seen(length, self.rate, self.top_k) for length in batch.lengths])


def _groups_seen(length: int, size: int, most: int | None = None) -> int:
    """The sum of min(position // size, most) over the positions 1 to `length`."""
    whole, rest = divmod(length, size)
    groups = size * whole * (whole - 1) // 2 + whole * (rest + 1)
    return groups if most is None or whole < most else groups - _groups_seen(length - most * size, size)
