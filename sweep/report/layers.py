"""The layer rows of the workloads that the page shows."""

import numpy as np

from sweep.report.axes import Survey
from sweep.report.rows import Array, Reader, Rows, firsts, group, join, take

COLUMNS = (
    *("workload_id", "layers", "count", "component"),
    *("train_flops", "hardware_flops", "activations_moved", "weights_moved"),
)
MOST_WORKLOADS, MOST_ROWS = 6_000, 80_000


def by_need(survey: Survey, points: Rows) -> Array:
    """The points' workloads: at the held settings, then under each convention, then over lengths, then the rest."""
    need = np.zeros(len(points["run"]))
    for axis in survey.free:
        values = axis.of(points)
        cost: float | Array = 0.1 if axis.name == "convention" else 10
        if axis.name == "seq_len":
            # Both ends, then every 2^k-th length before those between, so that any cut leaves them evenly spaced.
            place = group(values)
            cost = np.where(place == place.max(), 1, 1 + (place > 0) / np.maximum(place & -place, 1))
        need += cost * (values != axis.held)
    ids = points["workload_id"][np.argsort(need, kind="stable")]
    return ids[firsts(ids)]


def read_layers(reader: Reader, wanted: Array) -> tuple[Rows, int]:
    """Rows for as many of the `wanted` ids as fit, and how many that is. `workload` is the position in `wanted`."""
    kept = min(len(wanted), MOST_WORKLOADS)
    order = np.argsort(wanted[:kept])
    ids, owner = wanted[order], np.full(kept, -1)
    rows: Rows = {name: np.zeros(0, np.int32) for name in (*COLUMNS, "run", "workload")}
    for part in reader.parts("layers", COLUMNS):
        # A workload's rows are adjacent, so one look-up serves them all.
        starts = np.flatnonzero(np.diff(part["workload_id"], prepend=~part["workload_id"][0]))
        place = np.minimum(np.searchsorted(ids, part["workload_id"][starts]), len(ids) - 1)
        workload, run = order[place], part["run"][0]
        # Runs that share a workload each hold its rows.
        hit = (ids[place] == part["workload_id"][starts]) & (workload < kept) & np.isin(owner[workload], (-1, run))
        owner[workload[hit]] = run
        lengths = np.diff(starts, append=len(part["run"]))
        rows = join([rows, take(part | {"workload": np.repeat(workload, lengths)}, np.repeat(hit, lengths))])
        if len(rows["run"]) > MOST_ROWS:
            kept = int(np.searchsorted(np.cumsum(np.bincount(rows["workload"])), MOST_ROWS, side="right"))
            rows = take(rows, rows["workload"] < kept)
    return rows, kept
