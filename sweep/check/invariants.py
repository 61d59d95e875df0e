"""What must hold in any run, whatever the baseline says."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from flopslib.errors import InputError
from flopslib.hardware import utilisation
from sweep.check.result import DIFFERS, POINT_KEY, ROUNDING, Violation, first_cases, place
from sweep.layer_rows import Floats
from sweep.schema import FAILED, MEASURED, OK
from sweep.store import Run

COMPLETE = "the runs are complete"
FILLED = "every value is there"
NONE_FAILED = "every point was computed"
ADDS_UP = "layers add up to the total"
ACTIVE = "active parameters are at most all"
PUBLISHED = "parameters agree with the published size"
BOUNDED = "0 < MFU <= HFU <= 1"
CONSISTENT = "MFU follows from FLOPs, time and peak"
INVARIANTS = (COMPLETE, FILLED, NONE_FAILED, ADDS_UP, ACTIVE, PUBLISHED, BOUNDED, CONSISTENT)

PUBLISHED_TOLERANCE = 0.05
"""Makers round their sizes, and differ on whether towers and embeddings count."""
SUMMED = ["train_flops", "forward_flops", "parameters"]
ALWAYS = ["point", "model", "hardware", "status"]
WHEN_OK = ["tokens_per_s_per_device", "peak_tflops", "mfu", "mfu_source"]
WHEN_PREDICTED = ["family", "seq_len", "global_batch", "devices", "train_flops", "exact_flops", "step_time_s", "hfu"]
OTHERS = ["workload_id", "reason", "active_parameters", "flops_source"]


def violations(run: Run) -> list[Violation]:
    totals, found = _layer_totals(run), dict[tuple[str, str | None, str], Violation]()
    expected = run.manifest["points"]
    numbers, running = [np.zeros(0)], 0
    columns = list(dict.fromkeys([*POINT_KEY, *SUMMED, *ALWAYS, *WHEN_OK, *WHEN_PREDICTED, *OTHERS]))
    for batch in run.batches("points", columns):
        points = batch.to_pandas().assign(workload_id=batch["workload_id"].fill_null(-1).to_numpy())  # Not as floats.
        numbers.append(points["point"].to_numpy())
        running += int((points["status"] == OK).sum())
        for invariant, broken, wording, extra in _rules(run, points, totals):
            if not broken.any():
                continue
            for row, cases in first_cases(points.assign(extra=extra)[broken], ["model"]):
                figures = {key: np.nan if value is None else value for key, value in row.items()}
                first = Violation(invariant, row["model"], wording.format(**figures), 0, place(row))
                first = found.setdefault((invariant, row["model"], wording), first)
                found[invariant, row["model"], wording] = replace(first, cases=first.cases + cases)
    whole = [Violation(COMPLETE, None, fault) for fault in _gaps(np.concatenate(numbers), expected, running)]
    # The run is sound where a size is off; it is the model that differs from its makers'.
    return whole + [replace(v, status=DIFFERS) if v.invariant == PUBLISHED else v for v in found.values()]


def require_points(run: Run) -> None:
    """Against a baseline that has lost its points, every point would be new, and pass."""
    points = run.table("points", ["point", "status"]).to_pandas()
    for fault in _gaps(points["point"].to_numpy(), run.manifest["points"], int((points["status"] == OK).sum())):
        raise InputError(fault)


def _gaps(numbers: Floats, expected: int, running: int) -> Iterator[str]:
    if not np.array_equal(np.sort(numbers), np.arange(len(numbers))[:expected]):
        yield "Some points are missing or stand twice."
    if len(numbers) != expected:
        yield f"The run holds {len(numbers):,} of its {expected:,} points."
    if not running:
        yield "No point has an MFU, so the run is empty."


def _layer_totals(run: Run) -> pd.DataFrame:
    """For each workload, the sums over its layers. One missing figure leaves the sum missing."""
    sums = [pd.DataFrame(columns=[*SUMMED, "gaps"], index=pd.Index([], dtype="int64"), dtype=float)]
    for batch in run.batches("layers", ["workload_id", "count", *SUMMED]):
        rows = batch.to_pandas()
        summed = rows[SUMMED].mul(rows["count"], axis=0)
        sums.append(summed.assign(gaps=summed["train_flops"].isna()).groupby(rows["workload_id"], sort=False).sum())
    totals = pd.concat(sums).groupby(level=0, sort=False).sum()
    return totals[SUMMED].mask(totals["gaps"] > 0)


def _rules(run: Run, points: pd.DataFrame, totals: pd.DataFrame) -> Iterator[tuple[str, pd.Series, str, object]]:
    """An invariant, the points that break it, the wording for such a row, and a figure to word as `extra`."""
    ok = points["status"] == OK
    predicted = ok & (points["mfu_source"] != MEASURED)
    # A model's own count is one number: it has no weights, and HFU stays by our count.
    own = points["flops_source"].notna() & (points["flops_source"] != "flopslib")
    for columns, needed in ((ALWAYS, True), (WHEN_OK, ok), (WHEN_PREDICTED, predicted)):
        for column in columns:
            yield FILLED, needed & (points[column].isna() | (points[column] == np.inf)), f"{column} is missing", None
    yield NONE_FAILED, points["status"] == FAILED, "a point failed: {reason}", None

    of_point = totals.reindex(points["workload_id"]).set_axis(points.index)
    # A measured run may have only the FLOPs that its log gives.
    has_layers = (points["mfu_source"] != MEASURED) | points["workload_id"].isin(totals.index)
    # Adapters and prediction heads add weights to the layers that the model's own size leaves out.
    as_published = (points["task"] == "pretrain") & (points["convention"] == "exact") & ~own
    for column in SUMMED:
        apart = ~((of_point[column] - points[column]).abs() <= ROUNDING * points[column])
        apart &= as_published | (column != "parameters")
        wording = f"{column} is {{{column}:.10g}}, and its layers add up to {{extra:.10g}}"
        yield ADDS_UP, has_layers & points[column].notna() & apart, wording, of_point[column]

    wording = "{active_parameters:,.0f} of {parameters:,.0f} parameters are active"
    yield ACTIVE, points["active_parameters"] > points["parameters"], wording, None
    sizes = points["model"].map(run.manifest.get("published_parameters", {})).astype(float)
    off = points["model_edits"].isna() & ((points["parameters"] / sizes - 1).abs() > PUBLISHED_TOLERANCE)
    yield PUBLISHED, off, "it has {parameters:,.0f} parameters, and {extra:,.0f} are published", sizes

    # A trainer's convention may charge work that nothing runs, so the bounds are on the MFU of the exact count.
    mfu, hfu = points["mfu"] * (points["exact_flops"] / points["train_flops"]).fillna(1), points["hfu"]
    outside = (mfu <= 0) | (mfu > 1 + ROUNDING) | (~own & (mfu > hfu * (1 + ROUNDING))) | (hfu > 1 + ROUNDING)
    yield BOUNDED, outside, "MFU is {extra:.4g} and HFU {hfu:.4g}", mfu
    implied = utilisation(
        *(points[c].to_numpy(float) for c in ("train_flops", "step_time_s", "devices", "peak_tflops"))
    )
    off = predicted & ((points["mfu"] / implied - 1).abs() > 1e-6)
    yield CONSISTENT, off, "MFU is {mfu:.6g}, not {extra:.6g}", implied
