"""The differences between a run and its baseline, and what caused each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from sweep.check.matching import Keyed, edited_names
from sweep.check.result import POINT_KEY, ROUNDING, WORKLOAD_KEY, Change, first_cases, place
from sweep.layer_rows import format_layers, parse_layers
from sweep.schema import MEASURED, with_edits
from sweep.store import Run

EXACTLY = 16 * float(np.finfo(float).eps)
"""A count past 2^53 is rounded, and machines add its terms in different orders."""

# Each quantity, and one whose change makes its own unremarkable.
LAYER_COUNTS = {
    **dict.fromkeys(("train_flops", "parameters")),
    **dict.fromkeys(("forward_flops", "hardware_flops", "activations_moved", "weights_moved"), "train_flops"),
}
COUNTS = {
    **dict.fromkeys(("family", "flops_source", "train_flops", "parameters", "active_parameters", "tokens")),
    **{"forward_flops": "train_flops", "exact_flops": "train_flops", "trainable_parameters": "parameters"},
}
DEVICE = dict.fromkeys(("peak_tflops", "memory_bw_gbs"))
OUTCOMES = {
    "status": None,
    **dict.fromkeys(("step_time_s", "mfu", "memory_gb", "devices"), "status"),
    **dict.fromkeys(("tokens_per_s_per_device", "step_time_low_s", "step_time_high_s", "days", "cost"), "step_time_s"),
    **dict.fromkeys(("mfu_bf16", "hfu"), "mfu"),
}
TEXTS = ("family", "flops_source", "status", "sharding", "recompute")
LAYOUT = ["tp", "pp", "cp", "ep", "vp", "micro_batch", "sharding", "recompute"]


def compare(baseline: Run, run: Run, tolerance: float) -> list[Change]:
    merged: dict[Change, Change] = {}
    for change in _changes(baseline, run, tolerance):
        # Changes of one kind are told by the first. Each figure of a device is a kind of its own.
        kind = replace(change, cases=0, at="")
        kind = kind if change.quantity in DEVICE else replace(kind, old=None, new=None)
        merged[kind] = replace(merged[kind], cases=merged[kind].cases + change.cases) if kind in merged else change
    changes = merged.values()
    # A new calibration moves every model, and must not bury the one whose layers changed.
    recounted = {change.model for change in changes if change.component}
    return sorted(changes, key=lambda change: (change.model not in recounted, str(change.model)))


def _changes(baseline: Run, run: Run, tolerance: float) -> Iterator[Change]:
    inputs, edited = _Inputs(baseline, run), edited_names(baseline, run)
    values = ["layers", "component", *LAYER_COUNTS]
    old, new = (Keyed(each, "layers", WORKLOAD_KEY, values, edited) for each in (baseline, run))
    for rows in old.changed_in(new):
        yield from _layer_changes(*rows, inputs)
    values = [*COUNTS, *DEVICE, *OUTCOMES, *LAYOUT]
    old, new = (Keyed(each, "points", POINT_KEY, values, edited) for each in (baseline, run))
    yield from _unpaired("lost", old.missing_from(new))
    yield from _unpaired("added", new.missing_from(old))
    for rows in old.changed_in(new):
        yield from _point_changes(*rows, inputs, tolerance)


class _Inputs:
    """Which inputs differ for a pair of rows, by the digests in the two manifests."""

    def __init__(self, baseline: Run, run: Run) -> None:
        self.old, self.new = (each.manifest.get("digests", {}) for each in (baseline, run))

    def _differs(self, row: Mapping[str, Any], what: str, group: str) -> bool:
        old, new = (
            digests.get(group, {}).get(with_edits(row[what], edits))
            for digests, edits in ((self.old, row[f"{what}_edits_old"]), (self.new, row[f"{what}_edits"]))
        )
        return bool((old and new and old != new) or row[f"{what}_edits_old"] != row[f"{what}_edits"])

    def of_count(self, row: Mapping[str, Any]) -> str:
        return "config" if self._differs(row, "model", "models") else "count"

    def of_outcome(self, row: Mapping[str, Any]) -> str:
        predicted = row["mfu_source"] != MEASURED
        causes = {
            self.of_count(row): row["count_changed"] or self.of_count(row) == "config",
            "device data": row["device_changed"] or self._differs(row, "hardware", "hardware"),
            "calibration": predicted and self.old.get("calibration") != self.new.get("calibration"),
        }
        return ", ".join(filter(causes.get, causes)) or ("predictor" if predicted else "measurement")


def _unequal(both: pd.DataFrame, quantities: Mapping[str, str | None], tolerance: float) -> dict[str, pd.Series]:
    """Where each quantity changed, leaving out where that follows from the change of another."""
    changed, notable = dict[str, pd.Series](), {}
    for quantity, leader in quantities.items():
        old, new = both[f"{quantity}_old"], both[quantity]
        if quantity in TEXTS:
            same = old.fillna("") == new.fillna("")
        else:
            within = EXACTLY if quantity == "devices" else tolerance
            same = pd.Series(np.isclose(new.astype(float), old.astype(float), within, 0, equal_nan=True), both.index)
        changed[quantity] = ~same
        notable[quantity] = ~same & ~changed[leader] if leader else ~same
    return notable


def _change(row: Mapping[str, Any], quantity: str, cases: int, cause: str) -> Change:
    old, new = row[f"{quantity}_old"], row[quantity]
    return Change("changed", row["model"], quantity, cases, place(row), old=old, new=new, cause=cause)


def _unpaired(kind: Literal["lost", "added"], pieces: Iterable[pd.DataFrame]) -> Iterator[Change]:
    for rows in pieces:
        yield from (Change(kind, row["model"], "point", n, place(row)) for row, n in first_cases(rows, ["model"]))


def _point_changes(old: pd.DataFrame, new: pd.DataFrame, inputs: _Inputs, tolerance: float) -> Iterator[Change]:
    old, new = _numbered(old), _numbered(new)
    yield from _unpaired("lost", [old[~old.index.isin(new.index)]])
    yield from _unpaired("added", [new[~new.index.isin(old.index)]])
    both = new.join(old.add_suffix("_old"), how="inner").reset_index(drop=True)
    counts, device = _unequal(both, COUNTS, EXACTLY), _unequal(both, DEVICE, EXACTLY)
    outcomes = _unequal(both, OUTCOMES, tolerance)
    both["count_changed"], both["device_changed"] = (pd.DataFrame(each).any(axis=1) for each in (counts, device))
    forms = ["model", "model_edits"]
    for quantity, changed in counts.items():
        yield from (_change(row, quantity, n, inputs.of_count(row)) for row, n in first_cases(both[changed], forms))
    for quantity, changed in device.items():
        for row, cases in first_cases(both[changed], ["model", "hardware"]):
            yield _change(row, quantity, cases, "device data")

    # Rounding decides between equally fast layouts, differently on different machines, and their memory differs.
    relaid = pd.DataFrame(_unequal(both, dict.fromkeys(LAYOUT), 0)).any(axis=1)
    tied = relaid & ~_unequal(both, {"step_time_s": None}, ROUNDING)["step_time_s"]
    outcomes |= {quantity: outcomes[quantity] & ~tied for quantity in ("memory_gb", "hfu")}
    by = [*forms, "hardware", "hardware_edits", "count_changed", "device_changed"]
    for quantity, changed in outcomes.items():
        for row, cases in first_cases(both[changed], by):
            change = _change(row, quantity, cases, inputs.of_outcome(row))
            layout = quantity == "step_time_s" and _new_layout(row)
            yield replace(change, at=f"{change.at} (now {layout})") if layout else change


def _new_layout(row: Mapping[str, Any]) -> str:
    changed = {key: row[key] for key in LAYOUT if row[key] != row[f"{key}_old"] and row[key] is not None}
    return " ".join(f"{key}={value if isinstance(value, str) else int(value)}" for key, value in changed.items())


def _numbered(rows: pd.DataFrame) -> pd.DataFrame:
    """Indexed by key. Points that share one, as two runs in a log may, are paired in order of speed."""
    if not rows["key"].is_unique:
        rows = rows.drop_duplicates().sort_values("step_time_s", kind="stable")
    return rows.assign(repeat=rows.groupby("key").cumcount()).set_index(["key", "repeat"])


def _layer_changes(old: pd.DataFrame, new: pd.DataFrame, inputs: _Inputs) -> Iterator[Change]:
    workloads = new.drop_duplicates("key")[[*WORKLOAD_KEY, "key"]].merge(
        old.drop_duplicates("key")[["key", "model_edits"]], on="key", suffixes=("", "_old")
    )
    old, new = (rows.fillna({"layers": ""}) for rows in (old, new))
    spans, on = _common_spans(pd.concat([old, new])), ["key", "span", "component"]
    old, new = (rows.merge(spans, on=["model", "layers"]).groupby(on)[list(LAYER_COUNTS)].sum() for rows in (old, new))
    # A component that one side lacks costs nothing there.
    both = workloads.merge(new.join(old.add_suffix("_old"), how="outer").fillna(0).reset_index(), on="key")
    for quantity, changed in _unequal(both, LAYER_COUNTS, EXACTLY).items():
        alike: dict[Change, list[int]] = defaultdict(list)
        for row, cases in first_cases(both[changed], ["model", "model_edits", "component", "span"]):
            change = replace(_change(row, quantity, cases, inputs.of_count(row)), component=row["component"])
            alike[change] += parse_layers(row["span"]) if row["span"] else []
        yield from (replace(change, layers=format_layers(sorted(layers))) for change, layers in alike.items())


def _common_spans(rows: pd.DataFrame) -> pd.DataFrame:
    """Each group of layers, cut into spans that no group of its model divides, since the runs may group differently."""
    spans = []
    for model, groups in rows[["model", "layers"]].drop_duplicates().groupby("model")["layers"]:
        groups_of, layers_of = defaultdict(list), defaultdict(list)
        for group in filter(None, groups):
            for layer in parse_layers(group):
                groups_of[layer].append(group)
        for layer, within in sorted(groups_of.items()):
            layers_of[tuple(within)].append(layer)
        spans += [(model, group, format_layers(span)) for within, span in layers_of.items() for group in within]
        spans.append((model, "", ""))
    return pd.DataFrame(spans, columns=["model", "layers", "span"], dtype=object)
