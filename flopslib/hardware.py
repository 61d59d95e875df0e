"""Devices, their dense peaks, and utilisation."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from flopslib import catalogue, config_files
from flopslib.errors import InputError, about, unknown
from flopslib.validation import Rate, Settings, Size

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Number = TypeVar("Number", float, "NDArray[np.float64]")

TERA = 1e12
OWN_DEVICE = "To give the peak yourself, use a YAML file or flopslib.Device with a name and bf16_tflops."
PRECISIONS = {
    "bf16": "bf16",
    "fp16": "fp16",
    "tf32": "tf32",
    "fp8": "fp8",
    "mxfp8": "fp8",
    "fp4": "fp4",
    "mxfp4": "fp4",
    "nvfp4": "fp4",
}
"""Each precision, and the number format whose peak it runs at."""


def number_format(precision: str) -> str:
    if (name := str(precision).lower()) not in PRECISIONS:
        raise unknown("precision", precision, PRECISIONS)
    return PRECISIONS[name]


class Device(Settings):
    """An accelerator. Figures are dense, for a whole package, and None where unsupported or unknown."""

    name: str
    vendor: str | None = None
    architecture: str | None = None
    """The chip generation, which picks the predictor's kernel constants."""
    device_names: tuple[str, ...] = ()
    """What drivers call it."""
    devices_per_package: Size = 1
    bf16_tflops: Rate | None = None
    fp16_tflops: Rate | None = None
    fp8_tflops: Rate | None = None
    fp4_tflops: Rate | None = None
    tf32_tflops: Rate | None = None
    matmul_bf16_tflops: Rate | None = None
    matmul_fp8_tflops: Rate | None = None
    memory_gb: Rate | None = None
    memory_bw_gbs: Rate | None = None
    scaleup_link: str | None = None
    scaleup_bw_gbs: Rate | None = None
    scaleup_domain: Size | None = None
    scaleout_bw_gbs: Rate | None = None
    watts: Rate | None = None

    def per_device(self, figure: str) -> float | None:
        """A figure for one device as a framework counts them, which may be part of a package."""
        value: float | None = getattr(self, figure, None)
        return value and value / self.devices_per_package

    def peak_tflops(self, precision: str = "bf16") -> float:
        """The dense peak of one device."""
        if peak := self.per_device(f"{number_format(precision)}_tflops"):
            return peak
        supported = [name for name in dict.fromkeys(PRECISIONS.values()) if self.per_device(f"{name}_tflops")]
        choices = (
            f"Set precision to {' or '.join(supported)}" if supported else f"Give its {number_format(precision)}_tflops"
        )
        raise InputError(f"{self.name} has no {precision} peak. {choices}.")


@cache
def _bundled(key: str) -> Device:
    return Device.read(catalogue.entry("hardware", key))


def bundled_devices() -> dict[str, Device]:
    return {key: _bundled(key) for key in catalogue.names("hardware")}


def find_device(hardware: str | os.PathLike[str] | Device, **figures: float | str) -> Device:
    """The device with this id, driver name or YAML file. `figures`, such as `bf16_tflops`, replace its own."""
    if isinstance(hardware, Device):
        device = hardware
    elif config_files.is_yaml(path := Path(str(hardware))):
        values = config_files.read_mapping(path.expanduser())
        with about(path):
            device = Device.read({"name": path.stem} | values)
    else:
        device = _bundled(device_id(str(hardware)))
    return Device.read(device.model_dump() | figures) if figures else device


@cache
def device_id(name: str) -> str:
    """The id for an id or a driver's name. Whole names only: `H20` is inside `H200`, at a seventh of its peak."""
    wanted, keys = " ".join(name.lower().split()), catalogue.names("hardware")
    if (as_id := wanted.replace(" ", "-")) in keys:
        return as_id
    # Searching the text is far quicker than parsing every file.
    likely = (key for key in keys if wanted.encode(errors="replace") in _text_of(key))
    found = [key for key in likely if wanted in map(str.lower, _bundled(key).device_names)]
    if len(found) > 1:
        choices = f"Name it as {' or '.join(found)}"
        raise InputError(f"Drivers report {name!r} for more than one device. {choices}. {OWN_DEVICE}")
    if not found:
        known = [alias for key, device in bundled_devices().items() for alias in (key, *device.device_names)]
        raise unknown("device", name, known, OWN_DEVICE)
    return found[0]


def _text_of(key: str) -> bytes:
    return (catalogue.CONF / "hardware" / f"{key}.yaml").read_bytes().lower()


def above_peak(share: float) -> str:
    """What to say of a utilisation over 1. It is never clamped, which would hide the mistake."""
    return (
        f"A utilisation of {share:.0%} is above the peak. Likely causes: the run is in fp8 or fp4 and the precision "
        "does not say so; devices is not the world size; the time does not cover the whole batch; padding or packed "
        "documents are counted as full sequences; or the model or the device is another one."
    )


def utilisation(flops: Number, seconds: Number, devices: Number, peak_tflops: Number) -> Number:
    return flops / (seconds * devices * peak_tflops * TERA)
