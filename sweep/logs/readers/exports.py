"""Tables with a row for each step: W&B's chart exports and histories, and TensorBoard's downloads."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from flopslib.errors import InputError, about, unknown
from sweep.logs.events import Events, Launch
from sweep.logs.readers.json_lines import step_number
from sweep.logs.readers.metrics import QUANTITIES, TAGS, Metrics
from sweep.logs.text import number
from sweep.tables import Table, column_key

OPTIMIZER_STEPS = ("train/global_step", "trainer/global_step", "training/global_step", "global_step")
RUNTIME, TOKENS, MEAN_RATE = "train/train_runtime", "train/num_input_tokens_seen", "train/train_tokens_per_second"
STEPS = (*OPTIMIZER_STEPS, "_step", "step", "iteration")
_NAMES = {column_key(name): name for name in (*QUANTITIES, *STEPS, "value")}
_NAMES |= dict.fromkeys(("relative_time_process", "relative_time_wall"), "wall_time")
_SETTINGS = {"model": "model", "hardware": "hardware", "precision": "precision", "dtype": "precision"}

Columns = dict[str, int]
"""Where each known metric of one run is."""


def _split(header: str) -> tuple[str, str | None]:
    """The run and the metric. A run's name may hold ` - `, and so the split is at the last."""
    run, _, metric = header.rpartition(" - ")
    return run.removeprefix("Group: "), _NAMES.get(column_key(metric))


def is_column(header: str) -> bool:
    return _split(header)[1] is not None


def has_steps(table: Table) -> bool:
    return any(_split(header)[1] in STEPS for header in table.header)


def runs(table: Table, metric: str | None) -> dict[str, Columns]:
    """The columns of each run, by its name. A table of one run without a name has the name ""."""
    found: dict[str, Columns] = defaultdict(dict)
    for column, (run, name) in enumerate(map(_split, table.header)):
        if name:
            found[run][name] = column
    shared = found.pop("", {})
    if "value" in shared:
        shared[_downloaded_metric(table, metric)] = shared.pop("value")
    return {run: shared | columns for run, columns in found.items()} or {"": shared}


def launch(table: Table) -> Launch:
    """The settings that a user's own table repeats beside its steps."""
    columns = {_SETTINGS[key]: at for at, key in enumerate(map(column_key, table.header)) if key in _SETTINGS}
    settings: dict[str, Any] = {}
    for _, cells in table.rows() if columns else ():
        for name, at in columns.items():
            is_name = any(map(str.isalpha, text := str(cells[at] or "")))  # A `precision` of 0.9 is a metric.
            if is_name and settings.setdefault(name, text) != text:
                raise InputError(f"A table of steps holds one run, but its {name} is {settings[name]} and {text}.")
    return Launch(settings | {"table_folder": table.path.parent} if settings else {})


def _downloaded_metric(table: Table, metric: str | None) -> str:
    if metric is None:
        # TensorBoard names the file after the tag, with `_` for `/`.
        stem = column_key(table.path.stem)
        named = [tag for tag in QUANTITIES if stem.endswith("tag_" + column_key(tag.replace("/", "_")))]
        if not named:
            choices = "step_time_s, step_time_ms, tokens_per_s, tokens_per_s_per_device, or the trainer's own tag"
            raise InputError(f"It does not say whether Value is a time or a rate. Give --metric: {choices}.")
        return named[0]
    if (name := _NAMES.get(column_key(metric))) not in QUANTITIES:
        raise unknown("metric", metric, QUANTITIES, f"The general names are {', '.join(list(TAGS[''])[:4])}.")
    return str(name)


def rows_by_run(table: Table, columns: dict[str, Columns]) -> dict[str, list[tuple[int, dict[str, Any]]]]:
    """A chart's runs share the rows, so one pass serves them all."""
    rows: dict[str, list[tuple[int, dict[str, Any]]]] = {run: [] for run in columns}
    for place, cells in table.rows():
        for run, own in columns.items():
            rows[run].extend(_row(table, own, place, cells))
    return rows


def rows(table: Table, columns: Columns) -> Iterator[tuple[int, dict[str, Any]]]:
    for place, cells in table.rows():
        yield from _row(table, columns, place, cells)


def _row(table: Table, columns: Columns, place: str, cells: list[Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    with about(place.removeprefix(f"{table.path}, ")):
        values = {name: table.number(cells[at], at, name in STEPS) for name, at in columns.items()}
    step = step_number(next((values[name] for name in STEPS if name in values), None))
    metrics = {name: value for name, value in values.items() if name not in STEPS and value is not None}
    if step is not None and metrics:
        yield step, metrics


def read(columns: Columns, steps: Iterator[tuple[int, dict[str, Any]]], wall_clock: bool, kind: str) -> Events:
    # For the Hugging Face Trainer, W&B's own step counts logging calls, from 0.
    counts_calls = kind == "wandb_csv" and columns.keys().isdisjoint(OPTIMIZER_STEPS)
    if RUNTIME not in columns and MEAN_RATE in columns:
        yield Launch({"steps_unknown": True})
        steps = (_as_totals(step + counts_calls, row) for step, row in steps if number(row.get(MEAN_RATE)) > 0)
    elif RUNTIME in columns:
        yield Launch({"steps_unknown": counts_calls})
    yield from Metrics(wall_clock).read(steps)


def _as_totals(step: int, row: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    """A mean since the launch never sheds its start-up, but differences do. Uncounted tokens grow with the step."""
    tokens = number(row.get(TOKENS, step))
    return step, {TOKENS: tokens, RUNTIME: tokens / number(row[MEAN_RATE])}
