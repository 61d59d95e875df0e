"""A user's own table, with a row for each run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flopslib.errors import InputError
from sweep.logs.events import Events, Launch, Record
from sweep.logs.text import number
from sweep.schema import PREDICTED
from sweep.setups import check_headers
from sweep.tables import read_table

SETTINGS = {
    **dict.fromkeys(("model", "hardware", "precision", "sharding", "recompute", "task", "lora_targets"), str),
    **dict.fromkeys(("devices", "seq_len", "global_batch", "mtp_layers", "lora_rank"), int),
    **dict.fromkeys(("micro_batch", "tp", "pp", "cp", "ep", "vp"), int),
}
FIGURES = {
    "step_time_s": "seconds",
    "tokens_per_s_per_device": "rate",
    "tokens_per_s": "global_rate",
    "reported_tflops_per_device": "logged_tflops",
    "logged_tflops_per_device": "logged_tflops",
    "reported_mfu": "logged_mfu",
    "logged_mfu": "logged_mfu",
}
COLUMNS: dict[str, type] = {"id": str, "framework": str, "stack": str, **SETTINGS, **dict.fromkeys(FIGURES, float)}
TIMES = ("step_time_s", "tokens_per_s_per_device", "tokens_per_s")


def read(path: Path) -> Iterator[tuple[str, Events]]:
    """Each row's name and events."""
    for row in read_table(path, COLUMNS):
        check_headers(path, row, ["precision"])  # Other settings that go unread are asked for.
        name = f"{row.place} ({row.values['id']})" if "id" in row.values else row.place
        yield name, _events(row.values, path.parent)


def _events(values: dict[str, Any], folder: Path) -> Events:
    if values.get("mfu_source") == PREDICTED:
        raise InputError("Its time is a prediction, not a measurement.")
    if values.keys().isdisjoint(TIMES):
        raise InputError(f"It has no time. A row needs one of {', '.join(TIMES)}.")
    record = Record(0, trainer=values.get("framework", values.get("stack", "")).lower())
    for column in FIGURES.keys() & values.keys():
        if not number(values[column]) >= 0:
            raise InputError(f"{column} is {values[column]!r:.80}: should be a positive number.")
        setattr(record, FIGURES[column], number(values[column]))
    if record.logged_mfu > 1.5:
        record.logged_mfu /= 100
    settings = {name: values[name] for name in SETTINGS if name in values}
    if str(settings.pop("task", "")).lower().startswith("lora"):
        settings["lora"] = True
    if settings.get("recompute", "").lower() == "unknown":
        del settings["recompute"]
    yield Launch(settings | {"table_folder": folder, "whole_run": ""})
    yield record
