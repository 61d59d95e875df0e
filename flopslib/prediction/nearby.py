"""The quick search of large grids: a point takes the better of the best layouts of two rounder points beside it.

Many points share those neighbours, so few are searched. They depend on the point alone, and not on the grid or shard.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from flopslib.prediction.layout import Integers, Layout, Plan

ROUND_ODD_FACTORS = np.array([1, 3, 7, 15, 63])

Evaluate = Callable[[Integers, Integers, Plan], dict[str, Any]]
"""The predicted columns, for points given as their column of the work, their machine and their plan."""


def distinct_points(*keys: Integers) -> tuple[Integers, Integers]:
    """The first point of each distinct combination of `keys`, and for each point which combination it has."""
    codes = [np.unique(key, return_inverse=True)[1] for key in keys]
    combined = np.ravel_multi_index(codes, [code.max() + 1 for code in codes])
    return np.unique(combined, return_index=True, return_inverse=True)[1:]


def round_batch(rows: Integers) -> Integers:
    """A batch of about this size that the same powers of two divide."""
    even = rows & -rows
    return np.asarray(even * ROUND_ODD_FACTORS[np.searchsorted(ROUND_ODD_FACTORS, rows // even, side="right") - 1])


def settle_nearby(
    evaluate: Evaluate, work: Integers, neighbours: Integers, machine: Integers, layout: Integers, asked: Plan
) -> Plan:
    """`asked`, settled wherever a neighbour's layout serves. `neighbours` are two columns of work for each point."""
    machine, layout, both = np.tile(machine, 2), np.tile(layout, 2), np.tile(np.array(asked), 2)
    rows = round_batch(both[-1].astype(np.int64))
    first, which = distinct_points(neighbours.ravel(), machine, layout, rows)
    rounder = Plan(*both[:, first])._replace(global_batch=rows[first].astype(np.float64))
    best = evaluate(neighbours.ravel()[first], machine[first], rounder)
    both[:-1] = np.array([getattr(best[key], "codes", best[key]) for key in Layout.model_fields])[:, which]

    tried = evaluate(np.tile(work, 2), machine, Plan(*both))
    works = tried["status"].codes == 0
    devices, seconds = (np.where(works, tried[key], np.inf).reshape(2, -1) for key in ("devices", "step_time_s"))
    # As in the exact search, the smaller cluster comes before the faster step.
    longer = (devices[1] < devices[0]) | ((devices[1] == devices[0]) & (seconds[1] < seconds[0]))
    # What fails for the shorter neighbour fails here too, and finding that out again is the slowest search of all.
    hopeless = (best["status"].codes[which] != 0) & (tried["status"].codes == best["status"].codes[which])
    settled = works.reshape(2, -1).any(axis=0) | hopeless[: len(work)]
    shorter_plan, longer_plan = np.split(both, 2, axis=1)
    return Plan(*np.where(settled, np.where(longer, longer_plan, shorter_plan), np.array(asked)))
