"""Predictions for many points at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from flopslib.hardware import Device
from flopslib.prediction.constants import Constants
from flopslib.prediction.costs import costs_of
from flopslib.prediction.coverage import extrapolation, traits
from flopslib.prediction.layout import FULL, SELECTIVE, SHARDINGS, Floats, Integers, Layout, Plan
from flopslib.prediction.machine import GIGA, Figures, Machine, figures_of
from flopslib.prediction.memory import memory_use
from flopslib.prediction.nearby import settle_nearby
from flopslib.prediction.profile import Profile
from flopslib.prediction.rules import REASONS, broken_rule
from flopslib.prediction.search import choose
from flopslib.prediction.stacks import find_stack
from flopslib.prediction.timing import step_times
from flopslib.prediction.work import Work
from flopslib.recipe import RECOMPUTE

STATUSES = ("ok", "invalid", "out_of_memory")
OK, INVALID, OUT_OF_MEMORY = range(3)
ALL_REASONS = (*REASONS, "the device has no peak for this precision", "it needs more memory than the device has")
NO_PEAK, NO_ROOM = len(REASONS), len(REASONS) + 1
CHUNK = 8192
"""Points at a time: few enough for the processor's cache."""


class Points(NamedTuple):
    """Equally long arrays: indices into the axes that `predict` is given, and the rows of a step."""

    work: Integers
    hardware: Integers
    layout: Integers
    precision: Integers
    stack: Integers
    global_batch: Integers


class Text(NamedTuple):
    """A column of text. A label of None is an empty cell."""

    codes: Integers
    labels: list[str | None]


def predict(
    work: Floats,
    hardware: Sequence[Device],
    layouts: Sequence[Layout],
    precisions: Sequence[str],
    stacks: Sequence[str],
    points: Points,
    profile: Profile,
    neighbours: Integers | None = None,
) -> dict[str, Any]:
    """The predicted columns of the points table: arrays, or `Text`. Times are filled in whatever the status.

    `work` holds columns of `work_of`. `neighbours` asks for the quick search: it has two rows, which give for each
    column of the work that of a shorter and of a longer round length.
    """
    shape = len(hardware), len(precisions), len(stacks)
    used, machine = _distinct(np.ravel_multi_index((points.hardware, points.precision, points.stack), shape))
    machines = [
        Machine(hardware[device], precisions[precision].lower(), find_stack(stacks[stack], hardware[device]))
        for device, precision, stack in zip(*np.unravel_index(used, shape), strict=True)
    ]
    used, layout = _distinct(points.layout)
    plan = Plan.of([layouts[index] for index in used], layout, points.global_batch)

    def evaluated(row: Integers, machine: Integers, plan: Plan) -> dict[str, Any]:
        return evaluate(work, row, machines, machine, plan, profile)

    if neighbours is not None:
        plan = settle_nearby(evaluated, points.work, neighbours[:, points.work], machine, layout, plan)
    return evaluated(points.work, machine, plan)


def evaluate(
    work: Floats, row: Integers, machines: Sequence[Machine], machine: Integers, plan: Plan, profile: Profile
) -> dict[str, Any]:
    """The columns for points that each pick a `row` of the work and a `machine`."""
    figures, constants = figures_of(machines), profile.constants(machines)
    supported = np.array([one.supported for one in machines])
    columns: dict[str, Any] = {}
    whole_numbers = {*Plan._fields, "reason"}
    for start in range(0, len(row), CHUNK):
        # numpy is several times quicker on scalars than on arrays of one.
        part: Any = slice(start, start + CHUNK) if len(row) > 1 else 0
        own, on = Work(*work.take(row[part], axis=1)), Figures(*figures.take(machine[part], axis=1))
        k, asked = Constants(*constants.take(machine[part], axis=1)), Plan(*(field[part] for field in plan))
        for name, values in _chunk(own, on, k, asked, supported[machine[part]]).items():
            if not start:
                columns[name] = np.empty(len(row), np.int64 if name in whole_numbers else float)
            columns[name][part] = values

    leaves_domain = columns["devices"] > Figures(*figures).domain[machine]
    kinds, kind = _distinct(traits(Work(*work)))
    used, case = _distinct((machine * len(kinds) + kind[row]) * 2 + leaves_domain)
    cases = zip(*np.unravel_index(used, (len(machines), len(kinds), 2)), strict=True)
    notes = [extrapolation(profile, machines[m], int(kinds[t]), bool(leaves)) or None for m, t, leaves in cases]
    labels = {note: code for code, note in enumerate(dict.fromkeys(notes))}
    ranges = np.array([profile.ranges.get(kind, (1, 1)) for kind in ("dense", "moe", "extrapolated")]).T
    is_new, has_experts = np.array([note is not None for note in notes])[case], Work(*work).experts[row] > 0
    low, high = ranges.take(np.where(is_new, 2, has_experts), axis=1) * columns["step_time_s"]
    reason = columns["reason"]
    return columns | {
        "sharding": Text(columns["sharding"], list(SHARDINGS)),
        "recompute": Text(columns["recompute"], list(RECOMPUTE)),
        "status": Text(np.where(reason == NO_ROOM, OUT_OF_MEMORY, reason > 0), list(STATUSES)),
        "reason": Text(reason, [text or None for text in ALL_REASONS]),
        "step_time_low_s": low,
        "step_time_high_s": high,
        "extrapolated": Text(np.array([labels[note] for note in notes])[case], list(labels)),
    }


def _chunk(work: Work, on: Figures, constants: Constants[Floats], asked: Plan, supported: Any) -> dict[str, Any]:
    costs = costs_of(work, on, constants)
    plan = choose(costs, asked)
    times, memory = step_times(costs, plan), memory_use(costs, plan)
    held, reason = memory.total, np.where(supported, broken_rule(costs, plan), NO_PEAK)
    redone = (plan.recompute == FULL) * work.redone_flops + (plan.recompute == SELECTIVE) * work.redone_attention_flops
    return {
        **dict(zip(Layout.model_fields, plan, strict=False)),
        "reason": np.where((reason == 0) & (held > costs.capacity), NO_ROOM, reason),
        "hardware_flops": (work.flops + redone) * plan.global_batch,
        "step_time_s": times.total,
        **{f"time_{part}_s": seconds for part, seconds in zip(times._fields, times, strict=True)},
        "memory_gb": held / GIGA,
        **{f"memory_{part}_gb": size / GIGA for part, size in zip(memory._fields, memory, strict=True)},
    }


def _distinct(codes: Integers) -> tuple[Integers, Integers]:
    """As `np.unique` with the inverse, without a sort."""
    present = np.bincount(codes) > 0
    return present.nonzero()[0], (present.cumsum() - 1)[codes]
