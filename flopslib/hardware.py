"""Devices, their dense peaks, and utilisation."""

from functools import cache
from typing import TYPE_CHECKING, TypeVar

from flopslib import catalogue
from flopslib.errors import InputError, unknown
from flopslib.validation import Rate, Settings, Size

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Number = TypeVar("Number", float, "NDArray[np.float64]")

TERA = 1e12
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
        choices = f"Set precision to {' or '.join(supported)}" if supported else f"Give its {precision}_tflops"
        raise InputError(f"{self.name} has no {precision} peak. {choices}.")


@cache
def bundled_devices() -> dict[str, Device]:
    return {name: Device.read(catalogue.entry("hardware", name)) for name in catalogue.names("hardware")}


def find_device(hardware: str | Device) -> Device:
    """The device with this id or driver name. Whole names only: `H20` is inside `H200`, at a seventh of its peak."""
    return hardware if isinstance(hardware, Device) else _named_device(hardware)


@cache
def _named_device(name: str) -> Device:
    wanted, devices = " ".join(str(name).lower().split()), bundled_devices()
    found = [key for key, device in devices.items() if wanted in map(str.lower, (key, *device.device_names))]
    if len(found) > 1:
        raise InputError(f"Drivers report {name!r} for more than one device. Name it as {' or '.join(found)}.")
    if not found:
        known = [alias for key, device in devices.items() for alias in (key, *device.device_names)]
        raise unknown("device", name, known, "For a new one, pass flopslib.Device(name=..., bf16_tflops=...).")
    return devices[found[0]]


def utilisation(flops: Number, seconds: Number, devices: Number, peak_tflops: Number) -> Number:
    return flops / (seconds * devices * peak_tflops * TERA)
