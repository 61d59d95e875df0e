"""A calibration: offsets of the constants from their usual values, and what the runs behind them covered."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from pydantic import Field, field_validator

from flopslib.config_files import read_mapping
from flopslib.errors import about, unknown
from flopslib.prediction.constants import LEVELS, PRIORS, Constants, bounded, logit
from flopslib.prediction.layout import Floats
from flopslib.prediction.machine import Machine
from flopslib.validation import Count, Settings

DEFAULTS = Path(__file__).with_name("defaults.yaml")
Offset = Annotated[float, Field(ge=-30, le=30)]
Below = Annotated[float, Field(gt=0, le=1)]
Above = Annotated[float, Field(ge=1, le=100)]
_MATMUL = Constants._fields.index("matmul")


class Profile(Settings):
    format: Literal[1] = 1
    runs: Count = 0
    table: str = ""
    """A digest of the measurements that it was fitted to."""
    ranges: dict[Literal["dense", "moe", "extrapolated"], tuple[Below, Above]] = Field(default_factory=dict)
    """The measured step time over the predicted, at the 10th and 90th percentile of cross-validation."""
    covered: tuple[str, ...] = ()
    """The devices, stacks, precisions and traits of models among its runs."""
    offsets: dict[str, dict[str, Offset]]
    """For each group of machines, what it adds to the logit of a constant."""

    @field_validator("offsets")
    @classmethod
    def _known_names(cls, offsets: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        for group, constants in offsets.items():
            if (level := group.partition(" ")[0]) not in LEVELS:
                raise unknown("level", level, LEVELS)
            for name in constants.keys() - Constants._fields:
                raise unknown("constant", name, Constants._fields)
        return offsets

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(yaml.safe_dump(self.model_dump(mode="json")).encode()).hexdigest()[:16]

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False, default_flow_style=None, width=116)

    @cached_property
    def _vectors(self) -> dict[str, list[float]]:
        return {group: [own.get(name, 0.0) for name in Constants._fields] for group, own in self.offsets.items()}

    def offsets_of(self, machines: Sequence[Machine]) -> Floats:
        """Constants x machines."""
        offsets = np.zeros((len(machines), len(Constants._fields)))
        for row, machine in zip(offsets, machines, strict=True):
            for group, times in machine.groups().items():
                if group in self._vectors:
                    row += np.multiply(times, self._vectors[group])
            if share := machine.published_matmul_share():
                # A published best product says how the device differs from the usual one.
                published, usual = logit(np.clip([share, PRIORS.matmul.usual], 0.3, 0.9))
                row[_MATMUL] += published - usual
        return offsets.T

    def constants(self, machines: Sequence[Machine]) -> Floats:
        """The fields of `Constants` x machines."""
        return bounded(self.offsets_of(machines))


def load_profile(path: str | os.PathLike[str] | None = None) -> Profile:
    """The profile that `sweep calibrate` wrote to `path`, or the bundled one."""
    if path is None:
        return _defaults()
    values = read_mapping(Path(path).expanduser())
    with about(path):
        return Profile.read(values)


@cache
def _defaults() -> Profile:
    return Profile.read(yaml.load(DEFAULTS.read_bytes(), yaml.CSafeLoader))
