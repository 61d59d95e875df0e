"""What a step runs on: a device, a precision and a stack."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flopslib.hardware import TERA, Device, number_format
from flopslib.prediction.layout import Floats
from flopslib.prediction.stacks import NEWEST, Stack

GIGA = 1e9
NODE = 8
NARROW_FORMATS = ("fp8", "fp4")
# Where a figure is not published, that of a plain server stands in.
FLOPS_PER_BYTE = 250
STAND_INS = {"scaleup_bw_gbs": 64.0, "scaleout_bw_gbs": 12.5, "memory_gb": 64.0}
MESHES = ("Infinity Fabric", "RoCE mesh")


class Figures(NamedTuple):
    """For one device, in FLOPs, bytes and seconds."""

    wide_peak: Floats
    narrow_peak: Floats
    quantised: Floats
    element_bytes: Floats
    memory: Floats
    memory_bw: Floats
    fast_bw: Floats
    slow_bw: Floats
    domain: Floats
    lanes: Floats
    """The peers that it must talk to at once to fill the fast fabric: one if that is switched."""
    unfused: Floats
    packed: Floats
    lean: Floats


class Machine(NamedTuple):
    device: Device
    precision: str
    stack: Stack
    unfused: bool = False
    """Attention writes its scores to memory."""
    packed: bool = False
    """Rows may hold several documents, of unknown lengths."""

    @property
    def supported(self) -> bool:
        return bool(self.device.per_device(f"{number_format(self.precision)}_tflops"))

    @property
    def chip(self) -> str:
        return self.device.architecture or self.device.name

    def groups(self) -> dict[str, float]:
        """The groups whose offsets apply to its constants, and how many times."""
        names = {
            "chip": self.chip,
            "device": self.device.name,
            "family": self.stack.family,
            "stack": self.stack.name,
            "precision": self.precision,
            "port": f"{self.stack.family} on {self.chip}",
            "fabric": "rack" if (self.device.scaleup_domain or 1) > 2 * NODE else "node",
        }
        # Age counts from the middle of the calibration data, so that it does not stand in for `all`.
        age = 2 * math.log((NEWEST + 0.5 - self.stack.released) / 1.5)
        return {"all": 1.0, "age": age} | {f"{level} {name}": 1.0 for level, name in names.items()}

    def published_matmul_share(self) -> float | None:
        matmul, peak = self.device.matmul_bf16_tflops, self.device.bf16_tflops
        return matmul / peak if matmul and peak else None

    def figures(self) -> tuple[float, ...]:
        device, name = self.device, number_format(self.precision)
        peak = device.per_device(f"{name}_tflops") or 1.0
        quantised = name in NARROW_FORMATS
        wide = (device.per_device("bf16_tflops") or device.per_device("fp16_tflops") or peak) if quantised else peak
        bandwidth = device.per_device("memory_bw_gbs") or wide * TERA / GIGA / FLOPS_PER_BYTE
        fast, slow, memory = ((device.per_device(figure) or usual) * GIGA for figure, usual in STAND_INS.items())
        domain = device.scaleup_domain * device.devices_per_package if device.scaleup_domain else NODE
        lanes = domain - 1 if device.scaleup_link in MESHES else 1
        sizes = 4 if name == "tf32" else 2, memory, bandwidth * GIGA, fast, slow, domain, lanes
        return wide * TERA, peak * TERA, quantised, *sizes, self.unfused, self.packed, self.stack.lean


def figures_of(machines: Sequence[Machine]) -> Floats:
    """The fields of `Figures` x machines."""
    return np.array([machine.figures() for machine in machines], float).T
