"""The Hugging Face Trainer: `trainer_state.json` and the console."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from flopslib.errors import InputError
from sweep.logs.events import Events, Launch, Pause, Record, RunningTotals
from sweep.logs.readers.json_lines import step_number
from sweep.logs.text import NUMBER, STEP, Cue, duration, number, scan

MAX_STATE_BYTES = 2**28
WHOLE_RUN = "Only the closing summary has a time, and it includes start-up, evaluation and saving."

STATE = Cue('"log_history":', '"log_history"')
ROW = Cue(r"\{'(?:loss|eval_\w{1,80}|train_runtime)': [^\n{}]{0,9999}\}", "{'loss'", "{'eval_", "{'train_runtime'")
BAR = Cue(rf"\| +({STEP})/({STEP}) \[([\d:]{{5,12}})<", "%|")
HEADER = Cue(r"\* Running training \*", "* Running training *")
SIZE = Cue(
    r"(batch size per device|accumulation\)|Accumulation steps|Total optimization steps|update steps per epoch)"
    r" = ([\d,]{1,15})\s",
    *("batch size per device", "Total optimization steps"),
)
SAVE = Cue("Saving model checkpoint|Writing model shards", "Saving model checkpoint", "Writing model shards")
# Loading, mapping and saving name their bars. Training does not.
_LABELLED = re.compile(r"[A-Za-z)]: +\d+%\|[^|\n]*\Z")
_VALUE = re.compile(rf"'(\w+)': '?({NUMBER})")


def load_state(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_STATE_BYTES:
        raise InputError(f"It is over the limit of {MAX_STATE_BYTES // 2**20} MB for a trainer state.")
    try:
        state = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid JSON: {error}.") from None
    if not isinstance(state, dict) or not isinstance(state.get("log_history"), list):
        raise InputError("Its log_history is not a list.")
    rows = (row for row in state["log_history"] if isinstance(row, dict) and step_number(row.get("step")) is not None)
    return state | {"log_history": [row | {"step": step_number(row["step"])} for row in rows]}


def read_state(state: Mapping[str, Any]) -> Events:
    rows, totals, last = state["log_history"], RunningTotals(), 0
    yield Launch(_state_settings(state))
    save_steps = step_number(state.get("save_steps"))
    for row in rows:
        if "loss" in row and "train_runtime" in row:
            # A save follows the row of its step.
            if save_steps and last and (row["step"] - 1) // save_steps > (last - 1) // save_steps:
                yield Pause()
            last, tokens = row["step"], number(row.get("num_input_tokens_seen"))
            yield from totals.advance(Record(last), number(row["train_runtime"]), tokens)
        elif any(key.startswith("eval_") for key in row):
            yield Pause()


def read_state_summary(state: Mapping[str, Any]) -> Events:
    yield Launch(_state_settings(state))
    yield from _summary(state["log_history"], number(state.get("max_steps")))


def _state_settings(state: Mapping[str, Any]) -> dict[str, Any]:
    steps = step_number(state.get("global_step")) or math.nan
    return {"logged_flops": number(state.get("total_flos")) / steps}


def _summary(rows: Iterable[Mapping[str, Any]], planned: float = math.nan) -> Events:
    """Its rates count the steps since a resume. In older versions they count the planned ones, even after a stop."""
    for row in [row for row in rows if "train_loss" in row][-1:]:
        runtime, last = number(row.get("train_runtime")), number(row.get("step"))
        rated = runtime * number(row.get("train_steps_per_second"))
        rounding = 0.0005 * runtime + 0.001 * rated
        rated = next((steps for steps in (last, planned) if not abs(steps - rated) > rounding and steps > 0), rated)
        if (steps := last if last < rated else rated) > 0 and runtime > 0:
            batch = round(number(row.get("train_samples_per_second")) * runtime / rated, 0)
            tokens = number(row.get("num_input_tokens_seen")) / (last if last > 0 else steps)
            yield Launch({"whole_run": WHOLE_RUN, "global_batch": batch})
            yield Record(step_number(steps) or 0, runtime / steps, tokens=tokens)


def read_console(path: Path) -> Events:
    """A record for each printed row. The row has no step, so the progress bar before it gives one."""
    totals, sizes = RunningTotals(has_ranks=True), dict[str, float]()
    bar_totals, bar = RunningTotals(has_ranks=True), None
    for match in scan(path, ROW, BAR, HEADER, SIZE, SAVE):
        if BAR.found(match):
            if float(match[2]) == sizes.get("Total optimization steps", float(match[2])):
                bar = match
        elif match[0].startswith("{'loss'"):
            row = dict(_VALUE.findall(match[0]))
            if bar and _LABELLED.search(bar.string, max(0, bar.start() - 300), bar.start()):
                bar = None
            runtime = number(row.get("train_runtime"))
            # Version 5 prints four digits, so in a long run the bar's whole seconds are finer.
            tick = 10 ** (len(f"{runtime:.0f}") - 4) if "'train_runtime': '" in match[0] else 0
            clock = totals
            if bar and (tick > 1 or math.isnan(runtime)):
                clock, runtime, tick = bar_totals, duration(bar[3]), 1
            step = int(bar[1]) if bar else _step_of_epoch(row, sizes)
            if step is None and not totals.step:
                yield Launch({"steps_unknown": True})
            if runtime >= 0:
                record = Record(totals.step + 1 if step is None else step, tick=tick)
                yield from clock.advance(record, runtime, number(row.get("num_input_tokens_seen")))
        else:
            yield from _common(match, sizes)


def _step_of_epoch(row: Mapping[str, str], sizes: Mapping[str, float]) -> int | None:
    return step_number(round(number(row.get("epoch")) * sizes.get("update steps per epoch", math.nan), 0))


def read_bar(path: Path) -> Events:
    """A record for each redraw of the training bar, for a run that printed too few rows."""
    totals, sizes, last_total = RunningTotals(has_ranks=True), dict[str, float](), 0.0
    for match in scan(path, ROW, BAR, SIZE):
        if BAR.found(match):
            last_total = float(match[2])
        elif SIZE.found(match):
            sizes[match[1]] = number(match[2])
        elif not match[0].startswith("{'eval"):
            sizes.setdefault("Total optimization steps", last_total)
    for match in scan(path, ROW, BAR, HEADER, SIZE, SAVE):
        if not BAR.found(match):
            yield from _common(match, sizes)
        elif float(match[2]) == sizes.get("Total optimization steps") and int(match[1]):
            yield from totals.advance(Record(int(match[1]), tick=1), duration(match[3]))


def read_console_summary(path: Path) -> Events:
    sizes, rows = dict[str, float](), []
    for match in scan(path, ROW, SIZE):
        if SIZE.found(match):
            sizes[match[1]] = number(match[2])
        elif "'train_loss'" in match[0]:
            rows = [dict(_VALUE.findall(match[0])) | {"step": sizes.get("Total optimization steps")}]
    yield from _summary(rows)


def _common(match: re.Match[str], sizes: dict[str, float]) -> Events:
    if SIZE.found(match):
        sizes[match[1]] = number(match[2])
        batch = sizes.get("accumulation)", math.nan)
        on_one_device = sizes.get("batch size per device", math.nan) * sizes.get("Accumulation steps", math.nan)
        yield Launch({"global_batch": batch, "devices": batch / (on_one_device or math.nan)})
    elif HEADER.found(match):
        yield Launch()
    elif SAVE.found(match) or match[0].startswith("{'eval"):
        yield Pause()
