"""The device that this process trains on."""

import os
import sys

from flopslib.errors import InputError
from flopslib.hardware import Device, find_device

VARIABLE = "FLOPSLIB_HARDWARE"
TORCH_BACKENDS = ("cuda", "npu", "xpu", "hpu")


def local_device(hardware: str | Device | None) -> Device:
    """`hardware`, or what the environment or the driver names."""
    if named := hardware or os.environ.get(VARIABLE):
        return find_device(named)
    try:
        return find_device(_driver_name())
    except InputError as error:
        raise InputError(f"{error} Pass hardware=, or set {VARIABLE}.") from None


def _driver_name() -> str:
    # A process that trains has imported its framework.
    for name in TORCH_BACKENDS:
        if (backend := getattr(sys.modules.get("torch"), name, None)) and backend.is_available():
            return str(backend.get_device_name())
    if (jax := sys.modules.get("jax")) and (device := jax.local_devices()[0]).platform != "cpu":
        return str(device.device_kind)
    raise InputError("No accelerator was found.")
