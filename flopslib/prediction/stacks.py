"""Training software. Stacks of one family share their kernels and their way of hiding traffic."""

import re
from typing import NamedTuple

from flopslib.errors import unknown
from flopslib.hardware import Device

DEFAULT, GENERIC = "default", "generic"
NEWEST = 2026.7
"""The date of the newest release in the calibration data."""


class Stack(NamedTuple):
    name: str
    family: str
    released: float = NEWEST
    """The year of the release that is meant when none is named."""

    @property
    def lean(self) -> bool:
        """As MaxText's recipes since 2024, it keeps few tensors, moves layer inputs to the host and gathers late."""
        return self.family == "jax" and self.released >= 2024


_KNOWN = {
    stack.name: stack
    for stack in (
        Stack("megatron-bridge", "megatron"),
        Stack("megatron-lm", "megatron"),
        Stack("megatron-moe-zoo", "megatron", 2026.2),
        Stack("nemo", "megatron", 2025.3),
        Stack("primus", "megatron", 2026.2),
        Stack("torchtitan", "pytorch", 2025.8),
        Stack("automodel", "pytorch", 2026.2),
        Stack("prime-rl", "pytorch", 2026.1),
        Stack("fms-fsdp", "pytorch", 2024.1),
        Stack("llm-foundry", "pytorch", 2023.5),
        Stack("deepspeed", "pytorch", 2021.3),
        Stack("maxtext", "jax"),
        Stack(GENERIC, GENERIC, 2025.5),
    )
}
STACKS = (DEFAULT, *_KNOWN)
"""`default` is the usual tuned stack of the device, and `generic` the average of all."""

_DATE = re.compile(r"(?:(20\d\d)(?:[-/.](\d\d?))?|(2\d)\.(\d\d?))(?!\d)")


def find_stack(name: str, device: Device) -> Stack:
    if (key := name.lower()) == DEFAULT:
        key = {"Google": "maxtext", "NVIDIA": "megatron-bridge", "AMD": "primus"}.get(device.vendor or "", GENERIC)
    if key not in _KNOWN:
        raise unknown("stack", name, STACKS)
    return _KNOWN[key]


def stack_of_run(framework: str | None, version: str | None, device: Device) -> Stack:
    """A table may name any software. One that is not known has only its family's constants, or the average."""
    name = re.sub(r"[\s_]+", "-", (framework or DEFAULT).strip().lower())
    if name in STACKS:
        stack = find_stack(name, device)
    else:
        stack = _KNOWN[GENERIC]._replace(name=name, family="megatron" if "megatron" in name else GENERIC)
    if date := _DATE.match((version or "").strip().removeprefix("v")):
        year, month = int(date[1] or f"20{date[3]}"), min(int(date[2] or date[4] or 6), 12)
        stack = stack._replace(released=min(max(year + month / 12, 2021), NEWEST))
    return stack
