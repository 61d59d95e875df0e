"""The prediction for one step."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from flopslib.errors import InputError
from flopslib.hardware import Device, find_device, utilisation
from flopslib.prediction.budget import budget
from flopslib.prediction.grid import Points, Text, predict
from flopslib.prediction.layout import AUTO, Layout
from flopslib.prediction.memory import Memory
from flopslib.prediction.profile import Profile, load_profile
from flopslib.prediction.stacks import DEFAULT
from flopslib.prediction.timing import Times
from flopslib.prediction.work import work_of
from flopslib.validation import Rate, Settings

if TYPE_CHECKING:
    from flopslib.step import Step


class _Budget(Settings):
    token_budget: Rate | None
    price_per_device_hour: Rate | None


@dataclass(frozen=True)
class Prediction:
    """The names are those of the points table. A step that does not fit has no times and no MFU."""

    layout: Layout
    """As chosen, where it was left open."""
    fits: bool
    memory_gb: float
    memory_parts_gb: dict[str, float]
    extrapolated: str | None
    step_time_s: float | None = None
    step_time_low_s: float | None = None
    step_time_high_s: float | None = None
    time_parts_s: dict[str, float] | None = None
    tokens_per_s_per_device: float | None = None
    mfu: float | None = None
    hfu: float | None = None
    days: float | None = None
    device_hours: float | None = None
    cost: float | None = None
    mfu_source: str = "predicted"


def cells(columns: dict[str, Any], point: int) -> dict[str, Any]:
    """One point's values."""
    return {
        name: column.labels[column.codes[point]] if isinstance(column, Text) else column[point].item()
        for name, column in columns.items()
    }


def predict_step(
    step: "Step",
    hardware: str | Device,
    devices: int | str = "auto",
    precision: str = "bf16",
    *,
    stack: str = DEFAULT,
    profile: Profile | str | os.PathLike[str] | None = None,
    token_budget: float | None = None,
    price_per_device_hour: float | None = None,
    **layout: int | str,
) -> Prediction:
    """Time and memory, with the step as the global batch. Keys of the `Layout` that are not given are searched."""
    device, asked = find_device(hardware), Layout.read({"devices": devices} | layout)
    if asked.recompute == AUTO and step.recipe.recompute != "none":
        asked = asked.model_copy(update={"recompute": step.recipe.recompute})
    run = _Budget.read({"token_budget": token_budget, "price_per_device_hour": price_per_device_hour})
    peak, profile = device.peak_tflops(precision), profile if isinstance(profile, Profile) else load_profile(profile)
    point = Points._make(np.array([[0]] * 5 + [[step.batch.rows]]))
    work = work_of(step.model, step.recipe, [step.batch])
    found = cells(predict(work, [device], [asked], [precision], [stack], point, profile), 0)
    if found["status"] == "invalid":
        raise InputError(f"No such layout can run a global batch of {step.batch.rows}: {found['reason']}.")
    known = {
        "layout": Layout.read({name: found[name] for name in Layout.model_fields}),
        "fits": found["status"] == "ok",
        "memory_parts_gb": {part: found[f"memory_{part}_gb"] for part in Memory._fields},
        **{name: found[name] for name in ("memory_gb", "extrapolated")},
    }
    if known["fits"]:
        seconds, count = found["step_time_s"], found["devices"]
        rate = step.tokens / seconds / count
        known |= {name: value for name, value in found.items() if name.startswith("step_time")}
        known["time_parts_s"] = {part: found[f"time_{part}_s"] for part in Times._fields}
        known["tokens_per_s_per_device"] = rate
        for name, flops in (("mfu", step.train_flops), ("hfu", found["hardware_flops"])):
            known[name] = utilisation(flops, seconds, count, peak)
        if run.token_budget:
            whole = budget(run.token_budget, rate, count, run.price_per_device_hour or 0)
            known |= whole if run.price_per_device_hour else whole | {"cost": None}
    return Prediction(**known)
