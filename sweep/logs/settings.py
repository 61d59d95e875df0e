"""A run's settings: from the options, or else from the log."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

import flopslib
from flopslib import Device, InputError, Model, catalogue, config_files, find_device
from flopslib.hardware import device_id, number_format
from flopslib.validation import Count, Rate, Settings, Size
from sweep.logs.steady import Steady
from sweep.setups import model_beside


class MissingError(Exception):
    """Its arguments are the options without which there is no result."""


def _precision(name: str) -> str:
    number_format(name)
    return name.lower()


class Given(Settings):
    """What both an option and a log can say."""

    model: str | None = None
    hardware: str | None = None
    devices: Size | None = None
    seq_len: Size | None = None
    global_batch: Size | None = None
    precision: Annotated[str, AfterValidator(_precision)] | None = None
    lora_rank: Count | None = None
    lora_targets: str | None = None
    mtp_layers: Count | None = None


class Options(Given):
    peak_tflops: Rate | None = None
    lengths: tuple[int, ...] = ()


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def settle(steady: Steady, options: Options) -> tuple[Given, list[str], set[str]]:
    """The settings to use, a note on each conflict, and the names of those that an option overruled."""
    logged = _logged(steady, options)
    typed = {name: value for name in Given.model_fields if (value := getattr(options, name)) is not None}
    overruled = {name for name in typed.keys() & logged.keys() if _differ(name, typed[name], logged[name])}
    notes = [f"{option(name)} {typed[name]} is used, but the log says {logged[name]}." for name in sorted(overruled)]
    return Given.read(logged | typed), notes, overruled


def _logged(steady: Steady, options: Options) -> dict[str, Any]:
    settings = steady.settings
    logged = {name: settings[name] for name in Given.model_fields if name in settings}
    figures = {"devices": "devices", "global_batch": "global_batch", "seq_len": "mean_length"}
    logged |= {name: value for name, figure in figures.items() if (value := steady.median(figure))}
    if "batch_per_device" in settings and (devices := options.devices or logged.get("devices")):
        logged["global_batch"] = settings["batch_per_device"] * settings.get("accumulation", 1) * devices
    if "table_folder" in settings:
        return logged  # A person typed these, so a mistake is refused.
    sizes = {name: round(value) for name, value in logged.items() if name in figures and 0.5 < value < 1e12}
    return {name: value for name, value in logged.items() if name not in figures} | sizes


def _differ(name: str, typed: Any, logged: Any) -> bool:
    if name == "model":
        known = _in_catalogue(logged)
        return known is not None and load_model(known).parameters != load_model(typed).parameters
    if name == "hardware":
        try:
            return find_device(typed) != find_device(device_id(logged))
        except InputError:
            return False
    return str(typed).lower() != str(logged).lower()


@cache
def load_model(name: str) -> Model:
    return flopslib.load(name)


def _in_catalogue(name: str) -> str | None:
    """Trainers write `llama3.1-8b`, `llama3 8B` or `Qwen/Qwen2.5-7B-Instruct` for the catalogue's models."""

    def key(text: str) -> str:
        return re.sub(r"^meta|(instruct|chat|base|it|hf)$", "", re.sub(r"[^a-z0-9.]", "", text.lower()))

    return next((known for known in catalogue.names("model") if key(known) == key(Path(name).name)), None)


def model_of(given: Given, options: Options, table_folder: Path | None) -> Model:
    if not (name := given.model):
        raise MissingError("--model")
    if options.model:
        return load_model(name)
    if table_folder:
        return model_beside(name, table_folder)
    # A log may ask for neither the network nor a model's YAML, which can run code.
    with suppress(OSError, RuntimeError):  # Another machine's path may be forbidden here, or name no user.
        if (config := Path(name, "config.json").expanduser()).is_file():
            return load_model(str(config))
    if known := _in_catalogue(name):
        return load_model(known)
    raise MissingError(f"--model (its {name!r} is neither on disk nor in the catalogue)")


def device_of(given: Given, options: Options) -> tuple[str, Device, str]:
    """The device's label, the device with the user's peak, and the precision."""
    label, device = "custom", Device(name="custom")
    try:
        if name := given.hardware:
            device = find_device(name)
            label = device.name if config_files.is_yaml(Path(name)) else device_id(name)
        elif not options.peak_tflops:
            raise MissingError("--hardware")
    except InputError as error:
        if options.hardware:
            raise InputError(f"{error} Or give --peak-tflops in place of --hardware.") from None
        if not options.peak_tflops:
            raise MissingError(f"--hardware or --peak-tflops ({error})") from None
    precision = given.precision or ("fp16" if device.fp16_tflops and not device.bf16_tflops else "bf16")
    if options.peak_tflops:
        peak = {f"{number_format(precision)}_tflops": options.peak_tflops * device.devices_per_package}
        device = find_device(device, **peak)
    return label, device, precision
