"""The fastest layout that fits."""

from typing import TypeVar

import numpy as np

from flopslib.prediction.costs import Costs
from flopslib.prediction.layout import (
    FSDP,
    FULL,
    KEEP_ALL,
    OPEN,
    SELECTIVE,
    ZERO1,
    Integers,
    Plan,
)
from flopslib.prediction.machine import NODE
from flopslib.prediction.memory import memory_use
from flopslib.prediction.rules import broken_rule
from flopslib.prediction.timing import step_times

Fields = TypeVar("Fields", Costs, Plan)
POWERS = 2.0 ** np.arange(10)
CHOICES = {
    "tp": POWERS[:5],
    "cp": POWERS[:8],
    "pp": np.array([1.0, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64]),
    "ep": POWERS,
    "sharding": np.array([ZERO1, FSDP], float),
    "recompute": np.array([KEEP_ALL, SELECTIVE, FULL], float),
    "micro_batch": POWERS[:8],
    "vp": POWERS[:4],
}


def take(fields: Fields, index: Integers) -> Fields:
    return fields._make([field[index] for field in fields])


def choose(costs: Costs, plan: Plan) -> Plan:
    table = np.array(plan)
    for point in np.flatnonzero((table == OPEN).any(axis=0)):
        own, asked = take(costs, np.array([point])), table[:, [point]]
        if asked[0] == OPEN:
            state = (
                own.dense_weights
                + own.expert_weights
                + (1 + own.optimizer_ratio) * (own.dense_trained + own.expert_trained)
            )
            devices = np.lcm.reduce([NODE, int(abs(asked[1:4].prod())), int(abs(asked[2, 0] * asked[4, 0]))])
            asked[0] = devices * 2 ** np.ceil(np.log2(np.maximum(2 * state / own.capacity / devices, 1)))
        found = asked
        for name, choices in CHOICES.items():
            row = Plan._fields.index(name)
            if asked[row] == OPEN:
                found = np.repeat(found, len(choices), axis=1)
                found[row] = np.resize(choices, found.shape[1])
                rules = broken_rule(own, Plan(*np.abs(found)))
                found = found[:, (rules == 0) | (rules == 9)]
        found = found[:, broken_rule(own, Plan(*found)) == 0]
        if not found.size:
            table[:, [point]] = np.abs(asked)
            continue
        memory = memory_use(own, Plan(*found)).total
        fits = memory <= own.capacity
        table[:, point] = found[
            :, np.where(fits, step_times(own, Plan(*found)).total, np.inf).argmin() if fits.any() else memory.argmin()
        ]
    return Plan(*table)
