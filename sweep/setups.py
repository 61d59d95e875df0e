"""A table of set-ups, with or without their measured speed. An empty cell is unknown."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, field_validator

import flopslib
from flopslib.errors import InputError, about
from flopslib.hardware import above_peak, find_device, number_format
from flopslib.lora import LoRA
from flopslib.model import Model
from flopslib.prediction.layout import AUTO, Layout
from flopslib.prediction.machine import NODE, Machine
from flopslib.prediction.runs import Setup
from flopslib.prediction.stacks import stack_of_run
from flopslib.recipe import Recipe
from flopslib.validation import Count, Rate, Settings, Size
from sweep.schema import PREDICTED
from sweep.tables import Row, column_key, read_table

MAX_SETUPS = 200_000
COLUMNS: dict[str, type] = {
    **dict.fromkeys(("id", "model", "hardware", "framework", "stack", "version", "task", "precision"), str),
    **dict.fromkeys(("attention", "sharding", "recompute", "flag"), str),
    **dict.fromkeys(("devices", "seq_len", "global_batch", "micro_batch", "tp", "pp", "cp", "ep", "vp"), int),
    **dict.fromkeys(("mtp_layers", "lora_rank"), int),
    **dict.fromkeys(("tokens_per_s_per_device", "step_time_s"), float),
}
OTHER_NAMES = {
    "devices": ("gpus", "num_gpus", "world_size", "chips"),
    "seq_len": ("sequence_length", "seq_length", "context_length"),
    "global_batch": ("global_batch_size", "batch_size", "batch", "gbs"),
    "micro_batch": ("micro_batch_size", "mbs"),
    "precision": ("dtype",),
}
USUAL_SEQ_LEN, USUAL_PASS_TOKENS, USUAL_PASSES, USUAL_DEVICES, USUAL_RANK = 4096, 16384, 8, 8 * NODE, 16


class _Cells(Settings):
    model_config = ConfigDict(extra="ignore")

    model: str
    hardware: str
    framework: str | None = None
    stack: str | None = None
    """The framework's name in a run's points."""
    version: str | None = None
    task: Literal["pretrain", "sft", "lora"] = "pretrain"
    precision: str | None = None
    attention: Literal["fused", "unfused"] = "fused"
    seq_len: Size = USUAL_SEQ_LEN
    global_batch: Size | None = None
    mtp_layers: Count = 0
    lora_rank: Count | None = None

    @field_validator("task", "precision", "attention", mode="before")
    @classmethod
    def _any_case(cls, text: str) -> str:
        return text.lower()


class _Speed(Settings):
    model_config = ConfigDict(extra="ignore")

    tokens_per_s_per_device: Rate | None = None
    step_time_s: Rate | None = None


def rows_of(path: Path) -> Iterator[Row]:
    count = 0
    for count, row in enumerate(read_table(path, COLUMNS), 1):
        if count > MAX_SETUPS:
            raise InputError(f"{path} is over the limit of {MAX_SETUPS:,} set-ups. A sweep takes larger grids.")
        if count == 1:
            check_headers(path, row, COLUMNS)
        yield row
    if not count:
        raise InputError(f"{path} has no rows.")


def check_headers(path: Path, row: Row, columns: Iterable[str]) -> None:
    """Other columns are welcome, but one that is a near miss for ours would leave its values unread."""
    keys = set(map(column_key, row.cells))
    absent = [key for key in columns if key not in keys]
    for key in sorted(keys - COLUMNS.keys()):
        meant = [name for name in absent if key in OTHER_NAMES.get(name, ())] or get_close_matches(key, absent, 1, 0.9)
        if meant:
            raise InputError(f"{path} has a column {key!r}, and none named {meant[0]!r}. Rename it if that is meant.")


def setup_of(row: Row, folder: Path) -> Setup:
    """`folder` holds the table, and is where a model's file is looked for first."""
    known = {key: value for key, value in row.values.items() if str(value).lower() != "unknown"}
    with about(row.place):
        cells = _Cells.read(known)
        layout = Layout.read({key: known[key] for key in Layout.model_fields if key in known})
        device = find_device(cells.hardware)
        precision = cells.precision or ("bf16" if device.bf16_tflops else "fp16")
        number_format(precision)
        stack = stack_of_run(cells.framework or cells.stack, cells.version, device)
        rank = USUAL_RANK if cells.lora_rank is None and cells.task == "lora" else cells.lora_rank
        is_tuning = cells.task != "pretrain" or bool(rank)
        recipe = _recipe(rank, cells.mtp_layers)
        machine = Machine(device, precision, stack, cells.attention == "unfused", is_tuning)
        batch = cells.global_batch or _usual_batch(layout, cells.seq_len)
        return Setup(model_beside(cells.model, folder), recipe, cells.seq_len, batch, machine, layout)


def measured_runs(path: Path) -> tuple[list[Setup], list[float], int]:
    """The set-ups, their speeds, and how many rows are left out. A `flag` says why a run is unfit for calibration."""
    rows = list(rows_of(path))
    sound = [row for row in rows if "flag" not in row.values and row.values.get("mfu_source") != PREDICTED]
    if not sound:
        raise InputError(f"Every row of {path} is flagged, or is a prediction.")
    setups = [setup_of(row, path.parent) for row in sound]
    return setups, list(map(measured_rate, sound, setups)), len(rows) - len(sound)


def measured_rate(row: Row, setup: Setup) -> float:
    """Tokens per second and device."""
    with about(row.place):
        speed = _Speed.read(row.values)
        if isinstance(setup.layout.devices, str) or "seq_len" not in row.values:
            raise InputError("A measured run needs devices and seq_len.")
        if speed.tokens_per_s_per_device:
            rate = speed.tokens_per_s_per_device
        elif speed.step_time_s and "global_batch" in row.values:
            rate = setup.global_batch * setup.seq_len / speed.step_time_s / setup.layout.devices
        else:
            raise InputError("A measured run needs tokens_per_s_per_device, or step_time_s and global_batch.")
        if (share := setup.mfu(rate)) > 1:
            raise InputError(above_peak(share))
        return rate


@cache
def _recipe(lora_rank: int | None, mtp_layers: int) -> Recipe:
    return Recipe(lora=LoRA(lora_rank) if lora_rank else None, mtp_layers=mtp_layers)


@cache
def model_beside(name: str, folder: Path) -> Model:
    beside = (folder / name, folder / "models" / f"{name}.json")
    return flopslib.load(next((path for path in beside if path.exists()), name))


def _usual_batch(layout: Layout, seq_len: int) -> int:
    """A batch that keeps the layout busy: a few micro batches for each stage."""

    def given(key: str, otherwise: int) -> int:
        value: Any = getattr(layout, key)
        return otherwise if value == AUTO else int(value)

    replicas = max(given("devices", USUAL_DEVICES) // (given("tp", 1) * given("cp", 1)), 1)
    passes = 1 if layout.sharding == "fsdp" and layout.pp == 1 else USUAL_PASSES
    return replicas * passes * given("micro_batch", 1 << (max(USUAL_PASS_TOKENS // seq_len, 1).bit_length() - 1))
