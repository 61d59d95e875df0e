"""What attention masks other than the causal one admit."""

from dataclasses import dataclass
from typing import Any

from flopslib.lengths import Pieces
from flopslib.workload import CausalPairs, PerDocument, Statistic


@dataclass(frozen=True)
class ChunkedPairs(PerDocument):
    """Causal pairs within each chunk of a document."""

    chunk: int

    def of(self, length: Any) -> Any:
        return _chunked(length, self.chunk)


@dataclass(frozen=True)
class SelectedPairs(Statistic):
    """Each query reads the `top_k` earlier keys that an indexer picks: as many pairs as a window of that size."""

    top_k: int

    def pieces(self) -> Pieces:
        return CausalPairs(self.top_k).pieces()


@dataclass(frozen=True)
class SelectedBlockPairs(PerDocument):
    """Each query reads `top_k` blocks of keys: its own up to itself, and whole earlier ones."""

    block: int
    top_k: int

    def of(self, length: Any) -> Any:
        return _chunked(length, self.block) + self.block * groups_seen(length - 1, self.block, self.top_k - 1)


@dataclass(frozen=True)
class CompressedPairs(PerDocument):
    """Each query reads one key for every `rate` tokens so far, at most `top_k` of them, beside a plain `window`."""

    rate: int
    top_k: int | None = None
    window: int = 0

    def of(self, length: Any) -> Any:
        far = groups_seen(length, self.rate, self.top_k)
        return far + groups_seen(length, 1, self.window) if self.window else far


def _chunked(length: Any, chunk: int) -> Any:
    rest = length - length // chunk * chunk  # Arrays divide much quicker than they take remainders.
    return ((length - rest) * (chunk + 1) + rest * (rest + 1)) // 2


def groups_seen(length: Any, size: int, most: int | None = None) -> Any:
    """The sum of min(position // size, most) over the positions 1 to `length`."""
    whole = length // size
    if most is not None:
        whole = whole - (whole - most) * (whole > most)
    return whole * (2 * length + 2 - size * (whole + 1)) // 2
