"""Step time by a roofline: each component of each layer takes its compute time or its memory time, if longer."""

import math
from functools import cache
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flopslib.count import CostTable
from flopslib.hardware import TERA, Device, bundled_devices, number_format
from flopslib.ops import Component

Floats = NDArray[np.float64]

GIGA = 1e9
LOW_PRECISION_FORMATS = ("fp8", "fp4")
# Low-precision recipes quantise the decoder's large products and leave the rest in 16 bits.
QUANTISED = {
    Component.ATTENTION_PROJ,
    Component.RECURRENCE_PROJ,
    Component.MLP,
    Component.ROUTED_EXPERTS,
    Component.SHARED_EXPERT,
    Component.OWN_COUNT,
}
ELEMENT_BYTES = {"tf32": 4, "bf16": 2, "fp16": 2, "fp8": 1, "fp4": 0.5}


class Rates(NamedTuple):
    """What one device sustains each second, on quantised components and on the others."""

    quantised_flops: float
    other_flops: float
    quantised_weights: float
    other_elements: float


def rates(device: Device, precision: str) -> Rates:
    narrow = wide = number_format(precision)
    if narrow in LOW_PRECISION_FORMATS:
        wide = "bf16" if device.bf16_tflops else "fp16"
    # Without a published bandwidth only the compute roof is known.
    bandwidth = (device.per_device("memory_bw_gbs") or math.inf) * GIGA
    flops = (_sustained_flops(device, precision), _sustained_flops(device, wide))
    return Rates(*flops, bandwidth / ELEMENT_BYTES[narrow], bandwidth / ELEMENT_BYTES[wide])


def _sustained_flops(device: Device, precision: str) -> float:
    share = _matmul_share(device, number_format(precision)) or _matmul_share(device, "bf16") or typical_matmul_share()
    return share * device.peak_tflops(precision) * TERA


def _matmul_share(device: Device, name: str) -> float | None:
    """The best published matrix product over the peak. A card that boosts past its rated clock is held to 1."""
    matmul, peak = device.per_device(f"matmul_{name}_tflops"), device.per_device(f"{name}_tflops")
    return min(1.0, matmul / peak) if matmul and peak else None


@cache
def typical_matmul_share() -> float:
    return median(filter(None, (_matmul_share(device, "bf16") for device in bundled_devices().values())))


def coefficients(table: CostTable, column: str) -> Floats:
    """A column of the table as a statistics x rows matrix, so that `totals @ matrix` counts many batches at once."""
    return np.array([[getattr(row, column)[statistic] for row in table.rows] for statistic in table.statistics], float)


def step_time(
    table: CostTable, totals: Floats, rates: Floats, *, sequences: ArrayLike, devices: ArrayLike, micro_batch: ArrayLike
) -> Floats:
    """Seconds for each point, given its row of `totals` (the table's statistics) and of `rates` (a `Rates`)."""
    # Whole sequences are dealt out to the devices, and the step waits for the one with the most.
    own_sequences = np.ceil(np.divide(sequences, devices))
    own_totals = totals * np.reshape(own_sequences / np.asarray(sequences), (-1, 1))
    passes = np.reshape(np.ceil(own_sequences / np.asarray(micro_batch)), (-1, 1))

    quantised_flops, other_flops, quantised_weights, other_elements = np.split(rates, len(Rates._fields), axis=1)
    quantised = np.array([row.component in QUANTISED for row in table.rows])
    weights = passes * np.array([row.weights_moved for row in table.rows], float)
    compute = own_totals @ coefficients(table, "hardware_flops") / np.where(quantised, quantised_flops, other_flops)
    memory = own_totals @ coefficients(table, "activations_moved") / other_elements
    memory += weights / np.where(quantised, quantised_weights, other_elements)
    seconds: Floats = np.maximum(compute, memory) @ np.array([row.count for row in table.rows], float)
    return seconds
