"""What attention masks other than the causal one admit."""

from dataclasses import dataclass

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

    def total(self, batch: Batch) -> int:
        return CausalPairs(self.top_k).total(batch)
