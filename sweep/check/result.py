"""What a check finds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from sweep.schema import WORKLOAD

PASSED, DIFFERS, BROKEN = 0, 1, 2
ROUNDING = 1e-9
WORKLOAD_KEY = [column for column in WORKLOAD if column not in ("workload_id", "family")]
"""What was asked for. `workload_id` also hashes the model's config, so it cannot match a model that changed."""
POINT_KEY = [
    *WORKLOAD_KEY,
    *("hardware", "hardware_edits", "precision", "stack", "parallel", "token_budget", "price_per_device_hour"),
    *("mfu_source", "source"),
]

Value = float | str | None


@dataclass(frozen=True)
class Violation:
    invariant: str
    model: str | None
    detail: str
    cases: int = 1
    at: str = ""
    """The first case."""
    status: int = BROKEN


@dataclass(frozen=True)
class Change:
    kind: Literal["changed", "lost", "added"]
    model: str
    quantity: str
    cases: int
    """How many workloads, for a layer's figure, or else points."""
    at: str
    """The first case, which `old` and `new` are of."""
    layers: str | None = None
    component: str | None = None
    old: Value = None
    new: Value = None
    cause: str | None = None


@dataclass
class Result:
    run: str
    baseline: str | None
    points: int = 0
    violations: list[Violation] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    compared: bool = False
    accepted: bool = False

    @property
    def differences(self) -> list[Change]:
        return [change for change in self.changes if change.kind != "added"]

    @property
    def status(self) -> int:
        differs = DIFFERS if self.differences and not self.accepted else PASSED
        return max([differs, *(violation.status for violation in self.violations)])


def first_cases(rows: pd.DataFrame, by: list[str]) -> Iterator[tuple[dict[str, Any], int]]:
    """The first row of each group, with None for what is missing, and the group's size."""
    if rows.empty:
        return
    groups = rows.groupby(by, dropna=False, observed=True, sort=False).ngroup()
    _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    firsts = rows.iloc[first].to_numpy(object, na_value=None)  # type: ignore[arg-type]
    for values, size in zip(firsts.tolist(), sizes.tolist(), strict=True):
        yield dict(zip(rows.columns, values, strict=True)), size


def place(row: Mapping[str, Any]) -> str:
    """A workload or point in words, without its model's name."""
    size = " x ".join(f"{row[column]:.0f}" for column in ("global_batch", "seq_len") if row.get(column))
    usual = {"sequence": "full", "stack": "default", "parallel": "auto"}
    named = ("model_edits", "sequence", "task", "convention", "hardware", "hardware_edits", "precision", "stack")
    settings = [row[key] for key in (*named, "parallel", "source") if row.get(key) not in (None, usual.get(key))]
    return ", ".join(filter(None, [size, *settings]))
