"""The points that cannot run, counted by model, device and kind of reason."""

import re

import numpy as np

from sweep.report.rows import Array, Reader, Rows, group, join, take

COLUMNS = ("model", "family", "hardware", "status", "reason", "memory_gb")
MOST_GROUPS = 30_000
_FIGURE = re.compile(r"\b\d[\d,.]*")


class Rejections:
    """Reasons that differ only in their figures are one kind, and its first reason stands for it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._kinds: dict[str, int] = {}
        self._kind_of: list[int] = []
        self.rows: Rows = {}
        self.total = 0

    def add(self, part: Rows, rejected: Array) -> None:
        for reason in self._reader.texts("reason")[len(self._kind_of) :]:
            self._kind_of.append(self._kinds.setdefault(_FIGURE.sub("", reason), len(self._kinds)))
        rows = take({name: part[name] for name in COLUMNS}, rejected)
        rows |= {"kind": np.array(self._kind_of)[rows["reason"]], "points": np.ones(len(rows["reason"]))}
        self.total += len(rows["reason"])
        merged = tally(join([self.rows, rows]) if self.rows else rows, "model", "hardware", "status", "kind")
        self.rows = take(merged, np.arange(min(len(merged["kind"]), MOST_GROUPS)))


def tally(rows: Rows, *columns: str) -> Rows:
    """The first row of each group, with the sum of its `points` and its least memory, largest first."""
    key = group(*(rows[column] for column in columns))
    first = np.full(key.max(initial=-1) + 1, len(key))
    np.minimum.at(first, key, np.arange(len(key)))
    least = np.full(len(first), np.nan)
    np.fmin.at(least, key, rows["memory_gb"])
    groups = take(rows, first) | {"points": np.bincount(key, rows["points"]), "memory_gb": least}
    return take(groups, np.argsort(-groups["points"], kind="stable"))
