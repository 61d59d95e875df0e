"""Our figure beside others: the way from it to the trainer's own, and the prediction for the same layout."""

from dataclasses import replace
from typing import NamedTuple

from flopslib import Batch, InputError, Step, conventions
from flopslib.conventions import Difference
from flopslib.count import total_of
from flopslib.ops import Component
from flopslib.prediction.layout import Layout
from flopslib.prediction.single import predict_step
from flopslib.prediction.stacks import GENERIC, STACKS
from sweep.logs.measurement import Measurement

CONVENTIONS = {"megatron": "megatron", "nemo": "megatron", "verl": "verl", "maxtext": "maxtext"}
MOST_PREDICTED_SEQUENCES = 2**20
_UNEXPLAINED = "another version of the trainer, or other lengths, model or time than were used here"


class Stage(NamedTuple):
    """A step from our figure towards the logged one, in TFLOP/s on one device."""

    name: str
    reason: str
    tflops: float


def logged_on_our_peak(result: Measurement) -> float | None:
    """The trainer's figure in TFLOP/s. One that logs only an MFU divides by a bf16 peak."""
    peak = result.steady.settings.get("logged_peak_tflops") or result.device.per_device("bf16_tflops")
    return result.logged_tflops or (result.logged_mfu and peak and result.logged_mfu * peak)


def way_to_logged(result: Measurement) -> list[Stage]:
    """Our TFLOP/s and these stages add up to the logged figure."""
    if not (logged := logged_on_our_peak(result)):
        return []
    stages = [Stage(name, reason, result.tflops(flops)) for name, reason, flops in _differences(result)]
    rest = logged - result.tflops(result.sample.train_flops) - sum(stage.tflops for stage in stages)
    return [*stages, Stage("the rest", "rounding" if abs(rest) < 0.005 * logged else _UNEXPLAINED, rest)]


def _differences(result: Measurement) -> list[Difference]:
    model, batch, recipe = result.sample.model, result.sample.batch, result.sample.recipe
    if convention := CONVENTIONS.get(result.trainer.partition("-")[0]):
        return conventions.steps(model, batch, replace(recipe, convention=convention))
    cores = (row for row in model.cost_table(batch, recipe).rows if row.component == Component.ATTENTION_CORE)
    attention = sum(row.count * total_of(row.train_flops, batch) for row in cores)
    if result.trainer == "torchtitan":
        length = result.speed.seq_len
        return [Difference("mask", "attention counts all n² pairs", attention * (length - 1) // (length + 1))]
    return [Difference("attention", "it is left out", -attention)] if result.trainer == "huggingface" else []


def layout_of(result: Measurement) -> dict[str, int | str]:
    """As much of the layout as the log gives."""
    settings, layout = result.steady.settings, dict[str, int | str]()
    for name in Layout.model_fields.keys() & settings.keys() - {"devices"}:
        try:
            layout[name] = getattr(Layout.read({name: settings[name]}), name)
        except InputError:
            continue
    return {name: value for name, value in layout.items() if value != "auto"}


def stack_of(result: Measurement) -> str | None:
    return "megatron-lm" if result.trainer == "megatron" else result.trainer or None


def predicted_mfu(result: Measurement) -> float | None:
    """None where the layout is unknown, or the predictor finds that it cannot run."""
    layout, speed, sample, stack = layout_of(result), result.speed, result.sample, stack_of(result)
    if (
        "tp" not in layout
        or result.options.lengths
        or not speed.devices
        or not 0 < (speed.global_batch or 0) <= MOST_PREDICTED_SEQUENCES
    ):
        return None
    step = Step(sample.model, Batch([speed.seq_len] * (speed.global_batch or 0)), sample.recipe)
    stack = stack if stack and stack in STACKS else GENERIC
    try:
        return predict_step(step, result.device, speed.devices, result.precision, stack=stack, **layout).mfu  # type: ignore[arg-type]
    except InputError:
        return None
