"""How a step is spread over devices: as users ask for it, and as arrays."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError, ValidatorFunctionWrapHandler, WrapValidator, field_validator

from flopslib.recipe import RECOMPUTE
from flopslib.validation import Settings, Size

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]

AUTO = "auto"
SHARDINGS = ("none", "zero1", "fsdp")
UNSHARDED, ZERO1, FSDP = range(3)
KEEP_ALL, SELECTIVE, FULL = range(3)
OPEN = -1
"""What stands for "auto" in a `Plan`."""
MAX_DEVICES = 2**24


def _size_or_auto(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError("should be a positive whole number or 'auto'") from None


Degree = Annotated[Size | Literal["auto"], WrapValidator(_size_or_auto)]


class Layout(Settings):
    """The `parallel` section. Whatever is "auto" is chosen for the fastest step that fits in memory."""

    devices: Degree = "auto"
    tp: Degree = "auto"
    pp: Degree = "auto"
    cp: Degree = "auto"
    ep: Degree = "auto"
    """Expert parallelism adds no devices: it regroups those of one pipeline stage."""
    vp: Degree = "auto"
    micro_batch: Degree = "auto"
    sharding: Literal["none", "zero1", "fsdp", "auto"] = "auto"
    recompute: Literal["none", "selective", "full", "auto"] = "auto"

    @property
    def pinned(self) -> dict[str, int | str]:
        return {key: value for key, value in self if value != AUTO}

    @property
    def is_open(self) -> bool:
        return AUTO in vars(self).values()

    @field_validator("*", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("devices")
    @classmethod
    def _within_limit(cls, devices: Any) -> Any:
        if devices != AUTO and devices > MAX_DEVICES:
            raise ValueError(f"should be at most {MAX_DEVICES}")
        return devices


_CODES = {
    AUTO: OPEN,
    **{name: code for names in (SHARDINGS, RECOMPUTE) for code, name in enumerate(names)},
}


class Plan(NamedTuple):
    """Layouts and their batches as arrays. Floats, because all that follows is float arithmetic."""

    devices: Floats
    tp: Floats
    pp: Floats
    cp: Floats
    ep: Floats
    vp: Floats
    micro_batch: Floats
    sharding: Floats
    recompute: Floats
    global_batch: Floats

    @classmethod
    def of(cls, layouts: Sequence[Layout], chosen: Integers, global_batch: Any) -> Self:
        rows = [[_CODES.get(value, value) for value in vars(layout).values()] for layout in layouts]
        return cls._make([*np.array(rows, float).T.take(chosen, axis=1), np.asarray(global_batch, float)])

    @property
    def dp(self) -> Floats:
        return self.devices / (self.tp * self.pp * self.cp)

    @property
    def passes(self) -> Floats:
        """Micro batches that the busiest replica runs in a step."""
        return np.ceil(self.global_batch / (self.dp * self.micro_batch))
