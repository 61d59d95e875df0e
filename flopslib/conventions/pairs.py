"""The trainers' forms for query-key pairs. Most count half a square, so each statistic here is twice the pairs."""

from dataclasses import dataclass
from typing import Any

from flopslib.lengths import Pieces
from flopslib.masks import ChunkedPairs
from flopslib.workload import Batch, CausalPairs, PerDocument, Statistic


@dataclass(frozen=True)
class Squares(Statistic):
    """n², less the square of what lies beyond a window: 2nw - w²."""

    window: int | None = None

    def pieces(self) -> Pieces:
        return ((0, 0, 2), (self.window, 0, -2)) if self.window else ((0, 0, 2),)


@dataclass(frozen=True)
class Rectangles(Statistic):
    """n times the smaller of n and the window."""

    window: int

    def pieces(self) -> Pieces:
        return (0, 0, 2), (self.window, -2 * self.window, -2)


@dataclass(frozen=True)
class ChunkSquares(PerDocument):
    chunk: int

    def of(self, length: Any) -> Any:
        return 2 * ChunkedPairs(self.chunk).of(length) - length


@dataclass(frozen=True)
class MeanRowWindow(Statistic):
    """A window over rows of the mean length, whatever documents they hold."""

    window: int

    def total(self, batch: Batch) -> float:
        if self.window * batch.rows >= batch.tokens:
            return Squares().total(batch)
        return self.window * (2 * batch.tokens - batch.rows * (self.window - 1))


@dataclass(frozen=True)
class MeanTopK(Statistic):
    """Top-k keys, as if each token's document had the mean length over tokens."""

    top_k: int

    def total(self, batch: Batch) -> float:
        length = Squares().total(batch) / batch.tokens
        if length <= self.top_k:
            return 2 * CausalPairs().total(batch)
        return batch.tokens * self.top_k * (2 - (self.top_k - 1) / length)


@dataclass(frozen=True)
class CompressedSquares(Statistic):
    """n² over the rate of compression, less the square of the share of keys that lie beyond `top_k`."""

    rate: int
    top_k: int | None = None

    def total(self, batch: Batch) -> float:
        return sum(length**2 * (1 - self._beyond(length // self.rate) ** 2) for length in batch.lengths) / self.rate

    def _beyond(self, keys: int) -> float:
        return 1 - self.top_k / keys if self.top_k and keys > self.top_k else 0


@dataclass(frozen=True)
class RowTopK(Statistic):
    """Top-k compressed keys, as if each token's document filled its row."""

    rate: int
    top_k: int

    def total(self, batch: Batch) -> float:
        length = _row_length(batch)
        keys = min(self.top_k, length // self.rate)
        return batch.tokens * keys * (2 - keys * self.rate / length)


@dataclass(frozen=True)
class IfLonger(Statistic):
    """A statistic of the documents that are longer than `length`."""

    statistic: Statistic
    length: int

    def total(self, batch: Batch) -> float:
        longer = [length for length in batch.lengths if length > self.length]
        return self.statistic.total(Batch(longer)) if longer else 0


@dataclass(frozen=True)
class FullRows(Statistic):
    """A statistic as if every row were one document of the rows' length."""

    statistic: Statistic

    def total(self, batch: Batch) -> float:
        return batch.rows * self.statistic.total(Batch([_row_length(batch)]))


def _row_length(batch: Batch) -> int:
    return batch.pad_to or max(*batch.lengths, -(-batch.tokens // batch.rows))
