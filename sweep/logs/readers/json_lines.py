"""A JSON object on each line: verl's and MaxText's metrics, LLaMA-Factory and ms-swift."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sweep.logs.events import Events, Pause, Record, RunningTotals
from sweep.logs.readers.metrics import Metrics
from sweep.logs.text import Cue, duration, number, scan

OBJECT = Cue(r'\{ ?"[^\n]*', '"')
VERL = Cue(r'"step": ?\d+, ?"data": ?\{', '"data"')
MAXTEXT = Cue('"(?:perf/step_time_seconds|learning/loss)":', '"perf/step_time_seconds"', '"learning/loss"')
LLAMA_FACTORY = Cue('"current_steps":', '"current_steps"')
SWIFT = Cue(r'(?m)^\{"[^\n]{0,9999}"global_step/max_steps":', '"global_step/max_steps"')
ANY = Cue(r'(?m)^\{[^\n]{0,9999}"_?step": ?\d', '"step"', '"_step"')


def objects(path: Path) -> Iterator[dict[str, Any]]:
    for match in scan(path, OBJECT):
        try:
            yield json.loads(match[0])
        except (ValueError, RecursionError):
            continue  # A cut line is no record.


def step_number(value: object) -> int | None:
    return int(step) if 0 <= (step := number(value)) < 1e12 else None


def read(path: Path, wall_clock: bool = False) -> Events:
    metrics = Metrics(wall_clock)
    for row in objects(path):
        if (step := step_number(row.get("train/global_step", row.get("step", row.get("_step"))))) is not None:
            yield from metrics.events(step, row["data"] if isinstance(row.get("data"), dict) else row)


def read_elapsed(path: Path) -> Events:
    """LLaMA-Factory and ms-swift. Their own rates are means since the launch, and wrong after a restart."""
    totals = RunningTotals()
    for row in objects(path):
        step = step_number(row.get("current_steps", str(row.get("global_step/max_steps")).partition("/")[0]))
        if "eval_loss" in row:
            yield Pause()
        elif step is not None and "loss" in row and isinstance(elapsed := row.get("elapsed_time"), str):
            tokens = number(row.get("total_tokens", row.get("num_input_tokens_seen")))
            yield from totals.advance(Record(step, tick=1), duration(elapsed), tokens)
