"""Whether a prediction lies outside what the calibration has seen."""

import numpy as np

from flopslib.prediction.layout import Integers
from flopslib.prediction.machine import Machine
from flopslib.prediction.profile import Profile
from flopslib.prediction.work import Work

TRAITS = (
    "dense models",
    "experts",
    "recurrent layers",
    "Gated DeltaNet",
    "sparse attention",
    "frozen weights",
    "forward passes alone",
    "images",
    "a model without an architecture",
    "rows of over 262,144 tokens",
)
LONGEST_ROW = 2**18
NEEDED_FIGURES = ("memory_gb", "memory_bw_gbs", "scaleup_bw_gbs")


def traits(work: Work) -> Integers:
    """For each row, one bit for each of `TRAITS`."""
    trained, weights = work.dense_trained + work.expert_trained, work.dense_weights + work.expert_weights
    has = (
        work.experts == 0,
        work.experts > 0,
        work.scan_flops > 0,
        work.delta_rule > 0,
        work.sparse_attention > 0,
        (trained > 0) & (trained < weights),
        trained == 0,
        work.images > 0,
        work.stand_in > 0,
        work.tokens > LONGEST_ROW,
    )
    bits: Integers = (np.array(has) << np.arange(len(TRAITS))[:, None]).sum(axis=0)
    return bits


def subjects(machine: Machine, trait_bits: int) -> list[str]:
    """What a run of this kind shows the calibration."""
    named = [trait for bit, trait in enumerate(TRAITS) if trait_bits >> bit & 1]
    return [machine.device.name, f"stack {machine.stack.name}", machine.precision, *named]


def extrapolation(profile: Profile, machine: Machine, trait_bits: int, leaves_domain: bool) -> str:
    """What the prediction rests on no data for, or nothing."""
    unseen = [subject for subject in subjects(machine, trait_bits) if subject not in profile.covered]
    needed = (*NEEDED_FIGURES, "scaleout_bw_gbs") if leaves_domain else NEEDED_FIGURES
    missing = [figure for figure in needed if getattr(machine.device, figure) is None]
    notes = (("no calibration run with", unseen), ("the device has no figure for", missing))
    return "; ".join(f"{words} {', '.join(names)}" for words, names in notes if names)
