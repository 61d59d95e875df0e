"""Which layouts can run."""

import numpy as np

from flopslib.prediction.costs import Costs
from flopslib.prediction.layout import Flags, Floats, Integers, Plan

REASONS = (
    "",
    "tp x pp x cp does not divide devices",
    "tp does not divide the attention heads",
    "cp exceeds the tokens of a sequence",
    "ep is above 1, but the model has no experts",
    "ep does not divide the experts",
    "pp x ep does not divide devices",
    "vp is above 1, but there is no pipeline",
    "pp x vp exceeds the layers",
    "dp x micro_batch does not divide the global batch",
)
UNEVEN = REASONS[-2:]
"""Most trainers refuse these, but the time of the uneven schedule is well defined."""
OUTER_LAYERS = 2
"""The embedding and the head may each take the place of a layer in a pipeline."""


def divides(part: Floats, whole: Floats) -> Flags:
    # Several times quicker than a float remainder.
    times = whole / part
    exact: Flags = times == np.floor(times)
    return exact


def splits_heads(costs: Costs, tp: Floats) -> Flags:
    """Key-value heads are split, or copied where there are fewer of them than devices."""
    return divides(tp, costs.heads) & (divides(tp, costs.kv_heads) | divides(np.maximum(costs.kv_heads, 1), tp))


def broken_rule(costs: Costs, plan: Plan) -> Integers:
    """For each layout, the index in `REASONS` of the first rule that it breaks: 0 if none."""
    broken = (
        ~divides(plan.tp * plan.pp * plan.cp, plan.devices),
        ~splits_heads(costs, plan.tp),
        plan.cp > costs.tokens,
        (plan.ep > 1) & (costs.experts == 0),
        ~divides(plan.ep, costs.experts),
        ~divides(plan.pp * plan.ep, plan.devices),
        (plan.vp > 1) & (plan.pp == 1),
        (plan.pp > 1) & (plan.pp * plan.vp > costs.layers + OUTER_LAYERS),
        ~divides(plan.dp * plan.micro_batch, plan.global_batch),
    )
    first = np.zeros(plan.tp.shape, np.intp)
    for reason in range(len(broken), 0, -1):
        first[broken[reason - 1]] = reason
    return first
