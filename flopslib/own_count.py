"""A model's own count of a step's training FLOPs, which replaces ours."""

import inspect
import math
import pkgutil
import runpy
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from flopslib.count import CostTable, Row
from flopslib.errors import InputError, unknown
from flopslib.ops import Component
from flopslib.workload import Batch, Statistic

METHOD = "_get_num_floating_point_operations"
ARGUMENTS = ("batch_size", "seq_lens", "config")


@dataclass(frozen=True)
class OwnCount(Statistic):
    """As a statistic with coefficient 1, it takes the path of any other count."""

    name: str
    method: Callable[[int], object] | None = None
    """An object's own method. Without one, `name` locates a function, so the count can travel to a worker."""
    config: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def table(self) -> CostTable:
        flops: Counter[Statistic] = Counter({self: 1})
        return CostTable((Row((), Component.OWN_COUNT, train_flops=flops, hardware_flops=flops),))

    def total(self, batch: Batch) -> int:
        try:
            if self.method:
                flops = self.method(batch.rows)
            else:
                function, wanted = find_function(self.name)
                offered = dict(zip(ARGUMENTS, (batch.rows, list(batch.lengths), self.config), strict=True))
                flops = function(**{name: offered[name] for name in wanted})
        except Exception as error:
            raise InputError(f"The model's own count, {self.name}, raised {type(error).__name__}: {error}") from error
        if isinstance(flops, bool) or not isinstance(flops, Real) or not 1 <= float(flops) < math.inf:
            raise InputError(f"The model's own count, {self.name}, returned {flops!r:.80}, not a number of FLOPs.")
        return flops if isinstance(flops, int) else round(float(flops))


@cache
def find_function(name: str) -> tuple[Callable[..., object], tuple[str, ...]]:
    """The function at `file.py:name` or `package.module:name`, and which of `ARGUMENTS` it takes."""
    file, _, attribute = name.rpartition(":")
    try:
        if file.endswith(".py"):
            function = runpy.run_path(str(Path(file).expanduser()))[attribute]
        else:
            function = pkgutil.resolve_name(name)
        parameters = inspect.signature(function).parameters
    except Exception as error:
        raise InputError(
            f"Cannot load flops_function {name!r} ({type(error).__name__}: {error}). "
            "Write it as path/to/file.py:function or installed.module:function."
        ) from error
    for key, parameter in parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            return function, ARGUMENTS
        if key not in ARGUMENTS and parameter.default is parameter.empty:
            raise unknown(f"argument of {name}:", key, ARGUMENTS)
    return function, tuple(key for key in parameters if key in ARGUMENTS)
