"""What towers count in a batch's patch grids, beyond patches and the pairs within a frame."""

from dataclasses import dataclass

from flopslib.workload import Batch, CausalPairs, Statistic


@dataclass(frozen=True)
class Never(Statistic):
    """For weights that no batch of text and images reaches."""

    def total(self, batch: Batch) -> int:
        return 0


@dataclass(frozen=True)
class Frames(Statistic):
    """Frames, each of which counts `each` times: in a tower of fixed resolution all frames cost the same."""

    each: int = 1

    def total(self, batch: Batch) -> int:
        return self.each * sum(t for t, _, _ in batch.images)


@dataclass(frozen=True)
class PooledPatches(Statistic):
    """Merged patches, after the frames of a clip have been averaged into one."""

    merge: int

    def total(self, batch: Batch) -> int:
        return sum(h * w for _, h, w in batch.images) // self.merge**2


@dataclass(frozen=True)
class ClipPairs(Statistic):
    """Query-key pairs when each patch attends to every patch of every frame of its clip."""

    def total(self, batch: Batch) -> int:
        return sum((t * h * w) ** 2 for t, h, w in batch.images)


@dataclass(frozen=True)
class WindowPairs(Statistic):
    """Query-key pairs within square windows of `side` patches. Those at a frame's edge are smaller."""

    side: int

    def total(self, batch: Batch) -> int:
        return sum(t * self._along(h) * self._along(w) for t, h, w in batch.images)

    def _along(self, length: int) -> int:
        whole, rest = divmod(length, self.side)
        return whole * self.side**2 + rest**2


@dataclass(frozen=True)
class CausalAndImagePairs(CausalPairs):
    """Causal pairs in a decoder where a frame's tokens also see the later ones of that frame, whatever the window."""

    merge: int = 1
    whole: bool = False
    """They see the earlier ones beyond the window too."""

    def total(self, batch: Batch) -> int:
        return super().total(batch) + sum(t * self._added(h * w // self.merge**2) for t, h, w in batch.images)

    def _added(self, tokens: int) -> int:
        beyond = max(tokens - self.window, 0) if self.whole and self.window else 0
        return (tokens * (tokens - 1) + beyond * (beyond + 1)) // 2
