"""A batch, and the statistics of it in which every count is linear."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from flopslib.errors import InputError
from flopslib.lengths import Pieces, positive_integers, total_over, total_with
from flopslib.validation import Settings, Size

Grid = tuple[int, int, int]


def _grid(values: Any) -> Grid:
    sizes = positive_integers(values, "An image's patch grid (t, h, w)")
    if len(sizes) != 3:
        raise InputError(f"An image is a patch grid (t, h, w), not {tuple(sizes)}.")
    return sizes[0], sizes[1], sizes[2]


class _Packing(Settings):
    rows: Size | None
    pad_to: Size | None


class Batch:
    """The documents of a step, packed into `rows` sequences of `pad_to` tokens. Each attends to itself alone."""

    __slots__ = ("_padded", "images", "lengths", "pad_to", "rows", "tokens")

    def __init__(
        self,
        seq_lens: Iterable[int],
        images: Iterable[Sequence[int]] | None = None,
        rows: int | None = None,
        pad_to: int | None = None,
    ) -> None:
        self.lengths = positive_integers(seq_lens, "seq_lens")
        self.tokens = sum(self.lengths)
        if not isinstance(images, Iterable | None):
            raise InputError(f"images must be a list of patch grids (t, h, w), not {images!r:.80}.")
        self.images = [] if images is None else [_grid(grid) for grid in images]
        if rows is not None or pad_to is not None:
            given = _Packing.read({"rows": rows, "pad_to": pad_to})
            rows, pad_to = given.rows, given.pad_to
        self.rows, self.pad_to = rows or len(self.lengths), pad_to
        if self.rows > len(self.lengths):
            raise InputError(f"{len(self.lengths)} documents cannot fill {rows} rows.")
        self._padded = self._filled(pad_to) if pad_to else None

    @property
    def padded(self) -> "Batch":
        """What the kernels run: this batch itself, if it has no padding."""
        return self._padded or self

    def _filled(self, length: int) -> "Batch | None":
        padding = self.rows * length - self.tokens
        if max(self.lengths) > length:
            raise InputError(f"A document of {max(self.lengths)} tokens does not fit pad_to={length}.")
        if padding < 0:
            raise InputError(f"{self.tokens} tokens do not fit {self.rows} rows of pad_to={length}.")
        if not padding:
            return None
        if self.rows == len(self.lengths):
            return Batch([length] * self.rows, self.images)
        # In a packed row the padding is one more document.
        each, longer = divmod(padding, self.rows)
        pads = [each + 1] * longer + [each] * (self.rows - longer if each else 0)
        return Batch(self.lengths + pads, self.images, self.rows)


@dataclass(frozen=True)
class Statistic:
    """Something that a batch has a number of, such as tokens."""

    def pieces(self) -> Pieces:
        """Its value for one document, if that is piecewise quadratic in the length. Such statistics add up to one."""
        return ()

    def total(self, batch: Batch) -> float:
        """An exact integer, unless a trainer's convention takes a mean."""
        return total_over(self.pieces(), batch.lengths)


@dataclass(frozen=True)
class PerDocument(Statistic):
    """A sum over the documents of some other function of the length."""

    def of(self, length: Any) -> Any:
        """Plain arithmetic, so that it takes one length or an array of them."""
        raise NotImplementedError

    def total(self, batch: Batch) -> int:
        return total_with((), ((self.of, 1),), batch.lengths)


@dataclass(frozen=True)
class Tokens(Statistic):
    def pieces(self) -> Pieces:
        return ((0, 2, 0),)

    def total(self, batch: Batch) -> int:
        return batch.tokens


@dataclass(frozen=True)
class WithPadding(Statistic):
    """A statistic of what the kernels run, where rows are padded."""

    statistic: Statistic

    def total(self, batch: Batch) -> float:
        return self.statistic.total(batch.padded)


@dataclass(frozen=True)
class PaddedTokens(Statistic):
    """Tokens after each document is padded to whole chunks."""

    chunk: int

    def total(self, batch: Batch) -> int:
        return batch.tokens + sum([-length % self.chunk for length in batch.lengths])


@dataclass(frozen=True)
class CausalPairs(Statistic):
    """Query-key pairs that a causal mask admits. A window counts the query itself among its keys."""

    window: int | None = None

    def pieces(self) -> Pieces:
        # The pairs outside a window form a smaller triangle.
        return ((0, 1, 1), (self.window, -1, -1)) if self.window else ((0, 1, 1),)

    def total(self, batch: Batch) -> int:
        return total_over(self.pieces(), batch.lengths)


@dataclass(frozen=True)
class Patches(Statistic):
    """Image patches, after each `merge` x `merge` square of them has become one."""

    merge: int = 1

    def total(self, batch: Batch) -> int:
        return sum(t * h * w for t, h, w in batch.images) // self.merge**2


@dataclass(frozen=True)
class FramePairs(Statistic):
    """Query-key pairs when each patch attends to every patch of its frame."""

    def total(self, batch: Batch) -> int:
        return sum(t * (h * w) ** 2 for t, h, w in batch.images)


TOKENS = Tokens()
