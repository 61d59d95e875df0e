"""What a report shows, gathered from runs of any size in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flopslib.errors import InputError
from sweep.report import layers
from sweep.report.axes import SETTINGS, Survey, survey
from sweep.report.condense import MOST_CHARTED, Selection
from sweep.report.ranking import BEST_OVERALL, Leaders
from sweep.report.rejected import Rejections
from sweep.report.rows import Array, Reader, Rows, firsts, join, take
from sweep.schema import MEASURED, OK, PREDICTED, TIME_PARTS
from sweep.store import Run

COLUMNS = (
    *("point", "workload_id", "family", *SETTINGS, "status", "reason", "mfu_source", "source", "extrapolated"),
    *("devices", "tp", "pp", "cp", "ep", "vp", "micro_batch", "sharding", "recompute", "search", "flops_source"),
    *("train_flops", "exact_flops", "step_time_s", "step_time_low_s", "step_time_high_s", "tokens_per_s_per_device"),
    *("mfu", "hfu", "peak_tflops", "memory_bw_gbs", "memory_gb", "days", "cost"),
    *("logged_mfu", "logged_tflops_per_device", "predicted_mfu"),
    *(f"time_{part}_s" for part in TIME_PARTS),
)


@dataclass
class Findings:
    reader: Reader
    survey: Survey
    points: Rows
    """Those that are `charted`, `ranked` or both."""
    layers: Rows
    rejected: Rejections
    counts: dict[str, int]
    """Points that can run, for each source of MFU that has some."""
    condensed: list[str]
    whole_grid: bool
    all_ranked: bool
    run_names: list[str]


def gather(runs: Sequence[Run]) -> Findings:
    reader = Reader(runs)
    found = survey(reader)
    if not found.total:
        raise InputError(f"There are no points in {', '.join(str(run.folder) for run in runs)}.")
    selection = Selection.within_budget(found) if found.total > MOST_CHARTED else None
    leaders, rejected = {PREDICTED: Leaders(), MEASURED: Leaders()}, Rejections(reader)
    counts, charted, seen = dict.fromkeys(leaders, 0), list[Rows](), 0
    for part in reader.parts("points", COLUMNS):
        part["row"] = np.arange(seen, seen := seen + len(part["run"]))
        ok, measured = reader.matches(part, "status", OK), reader.matches(part, "mfu_source", MEASURED)
        sources = {PREDICTED: ~measured, MEASURED: measured}
        for source, chosen in sources.items():
            counts[source] += int(np.count_nonzero(ok & chosen))
            leaders[source].add(part, ok & chosen & (measured | _in_ranked_convention(found, part)))
        rejected.add(part, ~ok)
        kept = sources[found.source] & (selection.keeps(part) if selection else True)
        # Points can share all their settings, as repeated runs do, and then no choice of settings bounds them.
        charted.append(take(part, np.flatnonzero(kept)[: MOST_CHARTED - sum(len(rows["run"]) for rows in charted)]))

    ranked = join([leader.rows for leader in leaders.values()])
    points = join([drawn := join(charted), ranked])
    points = take(points, firsts(points["row"]))
    points |= {"charted": np.isin(points["row"], drawn["row"]), "ranked": np.isin(points["row"], ranked["row"])}
    points |= {axis.key: axis.of(points) for axis in found.axes[2:]}
    names = _short_names([str(run.folder.resolve()) for run in runs])
    points["run_name"] = np.array([reader.code("run_name", name) for name in names])[points["run"]]
    workloads = layers.by_need(found, drawn) if len(drawn["row"]) else points["workload_id"][:1]
    layer_rows, with_layers = layers.read_layers(reader, workloads)
    places = {workload: place for place, workload in enumerate(workloads[:with_layers].tolist())}
    points["workload"] = np.array([places.get(workload, -1) for workload in points["workload_id"].tolist()])

    notes = selection.notes(len(drawn["row"])) if selection else []
    notes += [
        f"The ranking read all {leader.seen:,} {source} set-ups and lists {len(leader.rows['row']):,}: by each measure "
        f"the best {BEST_OVERALL}, the best of each model and device, then of each pair of them while there is room."
        for source, leader in leaders.items()
        if leader.seen > len(leader.rows["row"])
    ]
    if with_layers < len(workloads):
        notes.append(f"Layers are kept for {with_layers:,} of the charts' {len(workloads):,} workloads.")
    if unlisted := rejected.total - int(rejected.rows["points"].sum()):
        notes.append(f"The rarest reasons for rejection, of {unlisted:,} points, are not listed.")
    reader.rename("model", _short_names(reader.texts("model")))
    counts = {source: count for source, count in counts.items() if count}
    all_ranked = len(ranked["row"]) == sum(leader.seen for leader in leaders.values())
    return Findings(reader, found, points, layer_rows, rejected, counts, notes, not selection, all_ranked, names)


def _short_names(names: list[str]) -> list[str]:
    """Paths cut to their last parts, where that still tells them apart. A Hub id has two parts, and stays."""

    def tail(name: str, extra: int) -> str:
        parts = name.rstrip("/").split("/")
        kept = extra + (2 if parts[-1] == "config.json" else 1)
        return "/".join(parts[-kept:]) if len(parts) > 2 and (name[0] in "/~." or name.endswith(".json")) else name

    tries = ([tail(name, extra) for name in names] for extra in range(4))
    return next((short for short in tries if len(set(short)) == len(names)), names)


def _in_ranked_convention(found: Survey, part: Rows) -> Array:
    run = int(part["run"][0])
    by_model = [found.conventions.get((run, model), -1) for model in range(part["model"].max() + 1)]
    return np.asarray(np.array(by_model)[part["model"]] == part["convention"])
