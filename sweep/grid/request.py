"""What the user asked for."""

import math
from collections.abc import Sequence
from typing import Any

from omegaconf import DictConfig, OmegaConf

from flopslib.errors import InputError, unknown
from sweep.grid.axes import merged
from sweep.grid.composer import Composer, explained
from sweep.grid.factor import factor, referenced_sections
from sweep.grid.options import READERS
from sweep.grid.plan import Plan

MOST_EXACT_SEARCHES = 20_000
KEY_OF_COLUMN = {"seq_len": "sequence.length", "global_batch": "batch.size", "devices": "parallel.devices"}
"""People type the names that they see in the tables."""


class Request:
    """The command line and the experiment's `hydra.sweeper.params` as one grid."""

    def __init__(self, composer: Composer, overrides: Sequence[str]) -> None:
        self.composer, self.typed = composer, list(overrides)
        typed = merged(composer.axes(overrides))
        self.first = composer.compose([axis.override(0) for axis in typed])
        params = OmegaConf.select(self.first, "hydra.sweeper.params") or {}
        for axis in (axis for axis in typed if axis.is_group and len(axis) > 1):
            for option in (option for option in axis.values if composer.sweeper_params(axis.key, option)):
                raise InputError(
                    f"{axis.key}={option} is a grid of its own. Run it alone, and join runs with `sweep report`."
                )
        with explained():
            axes = merged([*composer.axes([f"{key}={value}" for key, value in params.items()]), *typed])
        is_large = math.prod(map(len, axes)) > MOST_EXACT_SEARCHES
        self.hurried = is_large and self.first.get("search") is None and "search" not in params
        if self.hurried:
            # As an override it becomes part of each row's command.
            axes += composer.axes(["search=quick"])
        self.hydra_axes = [axis for axis in axes if axis.section == "hydra"]
        self.axes = [axis for axis in axes if axis.section != "hydra"]
        self.overrides = [axis.override(0) for axis in axes]
        if params or self.hurried:
            self.first = composer.compose(self.overrides)

    def plan(self) -> Plan:
        factors = factor(self.composer, [*self.axes, *self.hydra_axes], self.first)
        if strays := factors.keys() - READERS.keys():
            # A key of the user's own is welcome where an interpolation reads it.
            for key in sorted(strays - referenced_sections(self.composer, self.axes)):
                raise _unknown_key(key, factors[key].settings[0].value, self.first)
        return Plan.read(factors, [len(axis) for axis in self.axes])


def _unknown_key(key: str, value: Any, config: DictConfig) -> InputError:
    inner = (f"{name}.{inner!s}" for name in READERS if OmegaConf.is_dict(config.get(name)) for inner in config[name])
    typed = f"{key}.{next(iter(value))}" if isinstance(value, dict) and value else key
    choices = [KEY_OF_COLUMN[key]] if key in KEY_OF_COLUMN else [*READERS, "experiment", *inner]
    return unknown("key", typed, choices)
