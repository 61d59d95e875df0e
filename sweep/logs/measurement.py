"""One log's result: its speed, counted by our rules and set against the device's peak."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from flopslib import Batch, Device, InputError, Model, Step
from flopslib.hardware import TERA, above_peak
from flopslib.validation import split_names
from sweep.logs.formats import Log
from sweep.logs.history import History
from sweep.logs.settings import Given, MissingError, Options, device_of, model_of, settle
from sweep.logs.speed import Speed, speed_of
from sweep.logs.steady import Steady, steady_state
from sweep.sections import Task


@dataclass
class Measurement:
    log: Log
    history: History
    trainer: str
    steady: Steady
    speed: Speed
    task: Task
    sample: Step
    """One sequence, or the user's real ones. Every count of the run is a multiple of this one's."""
    hardware: str
    device: Device
    precision: str
    options: Options
    notes: list[str]

    def tflops(self, flops_of_sample: float) -> float:
        """What a count of the sample comes to, in a second on one device."""
        return flops_of_sample / self.sample.tokens * self.speed.rate / TERA

    @cached_property
    def peak_tflops(self) -> float:
        return self.device.peak_tflops(self.precision)

    @property
    def mfu(self) -> float:
        return self.tflops(self.sample.train_flops) / self.peak_tflops

    @property
    def mfu_bf16(self) -> float | None:
        peak = self.device.per_device("bf16_tflops")
        return peak and self.tflops(self.sample.train_flops) / peak

    @cached_property
    def logged_mfu(self) -> float | None:
        """None for a logged 0, which means that the trainer does not know the model or the device."""
        return self.steady.median("logged_mfu")

    @cached_property
    def logged_tflops(self) -> float | None:
        flops, speed = self.steady.settings.get("logged_flops", 0), self.speed
        if 0 < flops < 1e30 and speed.seconds and speed.devices:
            return float(flops / speed.seconds / speed.devices / TERA)
        return self.steady.median("logged_tflops")


def measure(log: Log, options: Options) -> Measurement:
    if isinstance(history := log.history, InputError):
        raise history
    trainer = log.trainer or next((record.trainer for record in history.records.values()), "")
    steady = steady_state(history, trainer or log.format.partition("_")[0])
    given, conflicts, overruled = settle(steady, options)
    missing: list[str] = []
    with _gathering(missing):
        model = model_of(given, options, steady.settings.get("table_folder"))
    with _gathering(missing):
        hardware, device, precision = device_of(given, options)
    with _gathering(missing):
        speed = speed_of(steady, given, overruled)
    if missing:
        raise InputError(f"This {log.format} log still needs {', '.join(missing)}.")

    task = _task(given, steady.settings.get("lora", False))
    sample = Step(model, Batch(options.lengths or [speed.seq_len]), task.recipe)
    notes = [*conflicts, *steady.notes, *speed.notes, *_model_notes(model, steady)]
    result = Measurement(
        log, history, trainer, steady, speed, task, sample, hardware, device, precision, options, notes
    )
    if trainer == "verl" and not speed.train_seconds:
        notes.append("This time covers generation too. A training MFU needs timing_s/update_actor.")
    if quantization := steady.settings.get("quantization"):
        notes.append(f"The run is quantized ({quantization}), and is set against the {precision} peak.")
    if result.mfu > 1:
        notes.append(above_peak(result.mfu))
    return result


@contextmanager
def _gathering(missing: list[str]) -> Iterator[None]:
    """So that one message names every option that is needed."""
    try:
        yield
    except MissingError as error:
        missing += error.args


def _task(given: Given, is_lora: bool) -> Task:
    rank = {"rank": given.lora_rank} if given.lora_rank else {}
    targets = {"targets": split_names(given.lora_targets)} if given.lora_targets else {}
    lora = is_lora if given.lora_rank is None else given.lora_rank > 0
    return Task.read({"lora": lora, "mtp_layers": given.mtp_layers or 0} | rank | targets)


def _model_notes(model: Model, steady: Steady) -> list[str]:
    """Where a log describes its model without naming it, a wrong --model shows."""
    layers, parameters = steady.settings.get("layers"), steady.settings.get("parameters")
    if layers and model.architecture and layers != len(model.architecture.layers):
        return [f"The model has {len(model.architecture.layers)} layers, but the log says {layers:.0f}."]
    if parameters and model.parameters and abs(model.parameters / parameters - 1) > 0.1:
        return [f"The model has {model.parameters:,} parameters, but the log says {parameters:,.0f}."]
    return []
