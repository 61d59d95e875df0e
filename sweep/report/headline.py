"""The sentences and tables that the terminal and report.md show."""

import math
from typing import Any, NamedTuple

import numpy as np

from sweep.report.axes import EXACT, NOT_SET
from sweep.report.findings import Findings
from sweep.report.ranking import ranked
from sweep.report.rejected import tally
from sweep.report.rows import Array, firsts
from sweep.schema import OK

Record = dict[str, Any]

MOST_ROWS, MOST_DEVICES, MOST_REASONS = 40, 8, 8
DEGREES = ("tp", "pp", "cp", "ep")
SHORT_FORMS = {"": "{}", "sharding": "{}", "micro_batch": "mb{}", "vp": "vp{}"}


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int
    """How many columns come before those of figures."""


def number(value: float, spec: str = ",.0f") -> str:
    return "" if math.isnan(value) else format(value, spec)


def name(point: Record, what: str) -> str:
    return f"{point[what]} {point[f'{what}_edits']}".strip()


def cluster(point: Record) -> str:
    return " x ".join(filter(None, (number(point["devices"]), name(point, "hardware"))))


def workload(point: Record) -> str:
    length = point["seq_len"]
    sizes = number(point["global_batch"], ".0f"), number(length, ".0f") if length % 1024 else f"{length / 1024:.0f}k"
    return " x ".join(filter(None, sizes))


def setup(point: Record, findings: Findings) -> str:
    """The layout, and whatever else tells this point from the others."""
    layout = [f"{degree}{point[degree]:.0f}" for degree in DEGREES if point[degree] > 1]
    others = []
    for axis in findings.survey.free:
        key, value = axis.name.partition(".")[2], axis.label(point[axis.key])
        unshown = axis.column == "parallel" and key not in ("", "devices", *DEGREES)
        if value != NOT_SET and (unshown or axis.column in ("sequence", "task", "precision", "stack")):
            others.append(SHORT_FORMS.get(key, f"{key}={{}}").format(value))
    convention = point["convention"] if point["convention"] != EXACT else ""
    return " ".join(filter(None, [*layout, *others, convention]))


def counted(findings: Findings) -> str:
    if list(findings.counts.values()) == [total := findings.survey.total]:
        return f"{total:,} {next(iter(findings.counts))} point{'s' * (total != 1)}."
    parts = [f"{count:,} {source}" for source, count in findings.counts.items()]
    parts += [f"{findings.rejected.total:,} rejected"] * bool(findings.rejected.total)
    return f"{total:,} point{'s' * (total != 1)}: {', '.join(parts)}."


def best(findings: Findings, source: str, measure: str = "mfu") -> Array:
    points = findings.points
    eligible = points["ranked"] & findings.reader.matches(points, "mfu_source", source)
    return ranked(points, np.flatnonzero(eligible), measure)


def winners(findings: Findings, source: str, most: int) -> tuple[str, list[Record]]:
    """A title and the best points: of each model where there are several."""
    order = best(findings, source)
    by_model = order[firsts(findings.points["model"][order])]
    title = f"Best set-ups by {source} MFU"
    if len(by_model) > 1 and len(order) > most:
        order, title = by_model, f"Best set-up of each model by {source} MFU"
        title += f", the first {most} of {len(order):,}" * (len(order) > most)
    return title, findings.reader.records(findings.points, order[:most])


def verdicts(findings: Findings, source: str) -> list[str]:
    sentences = []
    for measure, words, spec in (
        ("mfu", "Highest {} MFU: {}", ".1%"),
        ("tokens_per_s_per_device", "Highest {} speed: {} tokens/s per device", ",.0f"),
        ("cost", "Lowest {} cost: {}", ",.0f"),
    ):
        for point in findings.reader.records(findings.points, best(findings, source, measure)[:1]):
            where = f"{name(point, 'model')} on {cluster(point)}"
            details = ", ".join(filter(None, (where, f"{workload(point)} tokens", setup(point, findings))))
            sentences.append(f"{words.format(source, number(point[measure], spec))}, for {details}.")
    return sentences


def tables(findings: Findings) -> list[Table]:
    found = [*(_ranking(findings, source) for source in findings.counts), _matrix(findings), _conventions(findings)]
    return [table for table in (*found, rejections(findings)) if table.rows and len(table.header) > 1]


def _ranking(findings: Findings, source: str) -> Table:
    title, points = winners(findings, source, MOST_ROWS)
    figures = {"devices": "devices", "tokens/s/device": "tokens_per_s_per_device", "memory (GB)": "memory_gb"}
    columns = {
        "model": [name(point, "model") for point in points],
        "hardware": [name(point, "hardware") for point in points],
        "set-up": [setup(point, findings) for point in points],
        "batch x length": [workload(point) for point in points],
        "MFU": [number(point["mfu"], ".1%") for point in points],
        **{title: [number(point[column]) for point in points] for title, column in figures.items()},
        "cost": [number(point["cost"]) for point in points],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    rows = [list(cells) for cells in zip(*filled.values(), strict=True)]
    return Table(title, "", list(filled), rows, 2 + ("set-up" in filled))


def _held(findings: Findings, but: str = "") -> tuple[list[Record], str]:
    """The points at the held settings, and those settings in words."""
    axes = [axis for axis in findings.survey.axes[2:] if axis.name != but]
    kept = findings.points["charted"].copy()
    for axis in axes:
        kept &= bool(axis.follows) or findings.points[axis.key] == axis.held
    words = [
        f"{a.title}: {f'set by the {a.follows}' if a.follows else a.label(a.held)}"
        for a in axes
        if a.noted or not a.follows
    ]
    shown = ("model", "hardware", "status", "convention", "mfu", "train_flops", "exact_flops")
    points = findings.reader.records({column: findings.points[column] for column in shown}, np.flatnonzero(kept))
    return points, f"At {'; '.join(words)}." if words else ""


def _pivot(title: str, note: str, cells: dict[tuple[str, str], str]) -> Table:
    models, columns = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    if len(models) > MOST_ROWS or len(columns) > MOST_DEVICES:
        note += f" Cut to the first {MOST_ROWS} rows and {MOST_DEVICES} columns; report.html has the rest."
    rows = [[model, *(cells.get((model, key), "") for key in columns[:MOST_DEVICES])] for model in models[:MOST_ROWS]]
    return Table(title, note.strip(), ["model", *columns[:MOST_DEVICES]], rows, 1)


def _matrix(findings: Findings) -> Table:
    points, note = _held(findings)
    cells = {(point["model"], point["hardware"]): point["status"].replace("_", " ") for point in points}
    if len(cells) < len(points):
        note += " Where points share a cell, the best is shown."
    for point in sorted((point for point in points if point["status"] == OK), key=lambda point: point["mfu"]):
        cells[point["model"], point["hardware"]] = number(point["mfu"], ".1%")
    comparable = len(findings.survey.axes[1].values) > 1 and len(cells) > 1
    return _pivot(f"{findings.survey.source.capitalize()} MFU by model and hardware", note, cells if comparable else {})


def _conventions(findings: Findings) -> Table:
    points, note = _held(findings, but="convention")
    cells = {
        (point["model"], point["convention"]): format(point["train_flops"] / point["exact_flops"] - 1, "+.1%")
        for point in points
        if point["convention"] != EXACT and point["exact_flops"] > 0 and point["train_flops"] > 0
    }
    return _pivot("Each trainer's FLOPs against the exact count", note, cells)


def rejections(findings: Findings) -> Table:
    kinds = tally(findings.rejected.rows, "status", "kind")
    groups = findings.reader.records(kinds, np.arange(min(MOST_REASONS, len(kinds["kind"]))))
    rows = [[g["status"].replace("_", " "), g["model"], g["reason"], number(g["points"])] for g in groups]
    note = f"The {MOST_REASONS} commonest of {len(kinds['kind']):,} reasons." * (len(kinds["kind"]) > MOST_REASONS)
    return Table("Rejected points", note, ["status", "for example", "reason", "points"], rows, 3)
