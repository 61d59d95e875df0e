"""The sentences and tables that the terminal and report.md show."""

from typing import NamedTuple

import numpy as np

from sweep.report.axes import EXACT, Axis
from sweep.report.findings import Findings
from sweep.report.labels import OWN, Record, amount, budget, cluster, name, number, setup, workload
from sweep.report.ranking import ranked
from sweep.report.rejected import tally
from sweep.report.rows import Array, firsts, spread, take
from sweep.schema import OK

MOST_ROWS, MOST_DEVICES, MOST_REASONS = 50, 8, 8


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int
    """How many columns come before those of figures."""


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
    """A title and the best points. Where they are too many, each model's best, and if possible for one workload."""
    points, order = findings.points, best(findings, source)
    models = len(np.unique(points["model"][order]))
    if models == 1 or len(order) <= most:
        return f"Best set-ups by {source} MFU", findings.reader.records(points, order[:most])

    title, alike = f"Best set-up of each model by {source} MFU", order
    axes = [axis for axis in findings.survey.free if axis.column in ("seq_len", "sequence", "task")]
    for axis in axes:
        alike = alike[points[axis.key][alike] == axis.held]
    if axes and findings.all_ranked and len(np.unique(points["model"][alike])) == models:
        order, title = alike, f"{title}, at " + ", ".join(_held_value(axis) for axis in axes)
    order = order[firsts(points["model"][order])]
    if models > MOST_ROWS:
        # The first few would all be of one kind, such as small dense models.
        order, title = spread(order, most), f"{title}; {most} of {models:,}, evenly spaced"
    return title, findings.reader.records(points, order)


def _held_value(axis: Axis) -> str:
    return f"{'length' if axis.name == 'seq_len' else axis.name} {axis.label(axis.held)}"


def verdicts(findings: Findings, source: str) -> list[str]:
    sentences = []
    for measure, words, spec in (
        ("mfu", "Highest {} MFU: {}", ".1%"),
        ("tokens_per_s_per_device", "Highest {} speed: {} tokens/s per device", ",.0f"),
        ("cost", "Lowest {} cost: {} for {}", ",.0f"),
    ):
        for point in findings.reader.records(findings.points, best(findings, source, measure)[:1]):
            where = f"{name(point, 'model')} on {cluster(point)}"
            details = ", ".join(filter(None, (where, f"{workload(point)} tokens", setup(point, findings))))
            claim = words.format(source, number(point[measure], spec), amount(point["token_budget"]))
            sentences.append(f"{claim}, for {details}.")
    return sentences


def caveats(findings: Findings) -> list[str]:
    """Where the ranking does not compare like with like, or may not be the last word."""
    ranking = take(findings.points, findings.points["ranked"])
    priced = take(ranking, ranking["cost"] > 0)

    def texts(column: str) -> list[str]:
        known = findings.reader.texts(column)
        return [known[code] for code in np.unique(ranking[column]).tolist() if code]

    own = ", ".join(source.removeprefix(OWN) for source in texts("flops_source") if source.startswith(OWN))
    notes = {
        f"A model's own count ({own:.200}) replaces ours in its MFU, which may not compare with the others.": own,
        "MFU is over each precision's own peak, so compare precisions by tokens/s.": len(texts("precision")) > 1,
        "Every device has the same price here, so cost only follows speed.": len(np.unique(priced["hardware"])) > 1
        and len(np.unique(priced["price_per_device_hour"])) == 1,
        "Layouts come from the quick search, so search=exact may find faster ones.": "quick" in texts("search"),
    }
    return [note for note, applies in notes.items() if applies]


def tables(findings: Findings) -> list[Table]:
    found = [*(_ranking(findings, source) for source in findings.counts), _matrix(findings), _conventions(findings)]
    return [table for table in (*found, rejections(findings)) if table.rows and len(table.header) > 1]


def _ranking(findings: Findings, source: str) -> Table:
    title, points = winners(findings, source, MOST_ROWS)
    figures = {"devices": "devices", "tokens/s/device": "tokens_per_s_per_device", "memory (GB)": "memory_gb"}
    columns = {
        "model": [name(point, "model") for point in points],
        "hardware": [name(point, "hardware") for point in points],
        "set-up": [setup(point, findings, in_full=True) for point in points],
        "batch x length": [workload(point) for point in points],
        "MFU": [number(point["mfu"], ".1%") for point in points],
        **{title: [number(point[column]) for point in points] for title, column in figures.items()},
        **budget(points),
    }
    runs = [point["run_name"] for point in points]
    columns["run"] = runs if len(set(runs)) > 1 else []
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
    shown = ("model", "hardware", "status", "convention", "mfu", "train_flops", "exact_flops", "flops_source")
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
    if absent := len(findings.survey.axes[0].values) - len({point["model"] for point in points}):
        note += f" Models without a point here: {absent:,}."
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
        if not point["flops_source"].startswith(OWN)
    }
    return _pivot("Each trainer's FLOPs against the exact count", note, cells)


def rejections(findings: Findings) -> Table:
    kinds = tally(findings.rejected.rows, "status", "kind")
    groups = findings.reader.records(kinds, np.arange(min(MOST_REASONS, len(kinds["kind"]))))
    rows = [[g["status"].replace("_", " "), g["model"], g["reason"], number(g["points"])] for g in groups]
    note = f"The {MOST_REASONS} commonest of {len(kinds['kind']):,} reasons." * (len(kinds["kind"]) > MOST_REASONS)
    return Table("Rejected points", note, ["status", "for example", "reason", "points"], rows, 3)
