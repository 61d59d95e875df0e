"""A section's resolved value as an option: what it means, what it puts in the tables, and what identifies it."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from flopslib import Device, Model, config_files
from flopslib.errors import InputError, about, unknown
from flopslib.hardware import PRECISIONS
from flopslib.loading import ModelEntry
from flopslib.prediction import STACKS, Layout, load_profile
from flopslib.recipe import CONVENTIONS
from flopslib.validation import Settings
from sweep.grid.factor import Setting, flattened
from sweep.sections import BatchSize, Budget, Sequence, Task, label

Section = TypeVar("Section", bound=Settings)


class Option(NamedTuple):
    spec: Any
    columns: dict[str, Any]
    digest: str
    """Of the content, files included."""


def digest(*content: Any) -> str:
    return hashlib.blake2b(json.dumps(content, sort_keys=True, default=str).encode(), digest_size=8).hexdigest()


@dataclass
class ModelSpec:
    name: str
    entry: ModelEntry

    @cached_property
    def model(self) -> Model:
        with about(self.name):
            return self.entry.build(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker builds only the models of its shard.
        return ModelSpec, (self.name, self.entry)


def _read(kind: type[Section], section: str, value: Any) -> Section:
    if not isinstance(value, Mapping | None):
        raise InputError(f"{section} must hold keys, not {value!r:.80}.")
    return kind.read(value or {}, f"{section}.")


def _edits(setting: Setting, *, skip: str = "") -> str | None:
    leaves = dict(flattened(setting.value))
    texts = {key: json.dumps(leaves[key], separators=(",", ":"), default=str).strip('"') for key in setting.edited}
    return label("", **{key: text for key, text in texts.items() if key != skip}) or None


def _model(setting: Setting) -> Option:
    entry = _read(ModelEntry, "model", setting.value)
    name = (entry.path if "path" in setting.edited else None) or setting.option or entry.path or str(entry.model_type)
    spec = ModelSpec(name, entry)
    model = spec.model
    files = [config_files.read_mapping(config_files.locate(entry.path))] if entry.path else []
    if (code := Path((entry.flops_function or "").rpartition(":")[0]).expanduser()).suffix == ".py":
        files.append({"code": code.read_bytes()})
    columns = {
        "model": name,
        "model_edits": _edits(setting, skip="path"),
        "family": model.family,
        "parameters": model.parameters,
        "active_parameters": model.active_parameters,
        "flops_source": model.flops_source,
    }
    return Option(spec, columns, digest(entry.model_dump(exclude={"published_parameters"}), files))


def _hardware(setting: Setting) -> Option:
    device = _read(Device, "hardware", setting.value)
    columns = {
        "hardware": setting.option or device.name,
        "hardware_edits": _edits(setting),
        "memory_bw_gbs": device.per_device("memory_bw_gbs"),
    }
    return Option(device, columns, digest(device.model_dump()))


def _sequence(setting: Setting) -> Option:
    sequence = _read(Sequence, "sequence", setting.value)
    return Option(sequence, {"sequence": sequence.label, "seq_len": sequence.seq_len}, digest(sequence.rows))


def _batch(setting: Setting) -> Option:
    size = _read(BatchSize, "batch", setting.value).size
    return Option(size, {"global_batch": size}, "")


def _task(setting: Setting) -> Option:
    task = _read(Task, "task", setting.value)
    with about("task"):
        return Option(task.recipe, {"task": task.label}, "")


def _parallel(setting: Setting) -> Option:
    layout = _read(Layout, "parallel", setting.value)
    return Option(layout, {"parallel": label("auto" * layout.is_open, **layout.pinned)}, "")


def _budget(setting: Setting) -> Option:
    budget = _read(Budget, "budget", setting.value)
    return Option(budget, {"token_budget": budget.tokens, "price_per_device_hour": budget.price_per_device_hour}, "")


def _calibration(setting: Setting) -> Option:
    profile = load_profile(None if setting.value is None else Path(str(setting.value)).expanduser())
    return Option(profile, {}, profile.digest)


def _one_of(section: str, choices: Collection[str], default: str | None = None) -> Callable[[Setting], Option]:
    def read(setting: Setting) -> Option:
        if (name := str(setting.value or default).lower()) not in choices:
            raise unknown(section, setting.value, choices)
        return Option(name, {section: name}, "")

    return read


READERS: dict[str, Callable[[Setting], Option]] = {
    "model": _model,
    "sequence": _sequence,
    "batch": _batch,
    "task": _task,
    "convention": _one_of("convention", CONVENTIONS),
    "hardware": _hardware,
    "precision": _one_of("precision", PRECISIONS),
    "stack": _one_of("stack", STACKS),
    "parallel": _parallel,
    "search": _one_of("search", ("exact", "quick"), "exact"),
    "budget": _budget,
    "calibration": _calibration,
}
WORKLOAD_SECTIONS = ("model", "sequence", "batch", "task", "convention")
