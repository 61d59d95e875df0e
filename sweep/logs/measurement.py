"""One log's result: its speed, counted by our rules and set against the device's peak."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flopslib import Batch, Device, InputError, Model, Step
from flopslib.hardware import TERA, above_peak
from sweep.logs.formats import Log
from sweep.logs.history import History
from sweep.logs.settings import Given, Options, device_of, model_of, settle
from sweep.logs.speed import MissingError, Speed, speed_of
from sweep.logs.steady import Steady, steady_state
from sweep.sections import Task

DEFAULT_PRECISION = "bf16"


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
    precision, missing = given.precision or DEFAULT_PRECISION, []

    model = device = speed = None
    try:
        model = (
            model_of(given.model or "", bool(options.model), steady.settings.get("table_folder"))
            if given.model
            else None
        )
    except InputError as error:
        if options.model or log.format == "table":
            raise
        missing.append(f"--model (the log has {given.model!r}. {error})")
    try:
        if given.hardware or options.peak_tflops:
            name = options.hardware if options.peak_tflops and not _is_known(given.hardware) else given.hardware
            hardware, device = device_of(name, precision, options.peak_tflops)
    except InputError as error:
        raise InputError(f"{error} Name it with --hardware, or give --peak-tflops alone.") from None
    missing += ["--model"] * (not given.model) + ["--hardware"] * (not device)
    missing += ["--lora-rank"] * (steady.settings.get("needs_lora_rank", False) and given.lora_rank is None)
    try:
        speed = speed_of(steady, given, overruled)
    except MissingError as error:
        missing += error.args
    if missing or not (model and device and speed):
        raise InputError(f"This {log.format} log still needs {', '.join(missing)}.")

    task = _task(given)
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


def _is_known(hardware: str | None) -> bool:
    with suppress(InputError):
        return hardware is not None and bool(device_of(hardware, DEFAULT_PRECISION, None))
    return False


def _task(given: Given) -> Task:
    adapters = {"lora": True, "rank": given.lora_rank} if given.lora_rank else {}
    targets = {"targets": given.lora_targets.replace(",", " ").split()} if given.lora_targets else {}
    return Task.read({"mtp_layers": given.mtp_layers or 0} | adapters | targets)


def _model_notes(model: Model, steady: Steady) -> list[str]:
    """Where a log describes its model without naming it, a wrong --model shows."""
    layers, parameters = steady.settings.get("layers"), steady.settings.get("parameters")
    if layers and model.architecture and layers != len(model.architecture.layers):
        return [f"The model has {len(model.architecture.layers)} layers, but the log says {layers:.0f}."]
    if parameters and model.parameters and abs(model.parameters / parameters - 1) > 0.1:
        return [f"The model has {model.parameters:,} parameters, but the log says {parameters:,.0f}."]
    return []
