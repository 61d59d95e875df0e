"""What "auto" may stand for."""

import numpy as np

from flopslib.prediction.costs import Costs
from flopslib.prediction.layout import FSDP, FULL, KEEP_ALL, MAX_DEVICES, SELECTIVE, ZERO1, Flags, Floats, Plan
from flopslib.prediction.machine import NODE
from flopslib.prediction.rules import OUTER_LAYERS, divides, splits_heads

_POWERS = 2.0 ** np.arange(10)
CHOICES = {
    "pp": np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48, 64], float),
    "tp": _POWERS[:5],
    "cp": _POWERS,
    "ep": _POWERS,
    # No sharding at all is never faster than zero1, and holds more.
    "sharding": np.array([ZERO1, FSDP], float),
    "recompute": np.array([KEEP_ALL, SELECTIVE, FULL], float),
    "micro_batch": _POWERS[:8],
    "vp": _POWERS[:4],
}
SHORTEST_SLICE = 1024
"""The fewest tokens that context parallelism leaves a device."""
STATE_SHARE = 0.5
"""On a cluster of sensible size, weights, gradients and optimizer state take at most this much of the memory."""


def allowed(key: str, value: Floats, costs: Costs, plan: Plan) -> Flags:
    """Whether an open key may take this value, with the other open keys at 1. The mesh comes first, and `vp` last."""
    match key:
        case "pp":
            return divides(value, plan.dp) & (value <= costs.layers)
        case "tp":
            return divides(value, plan.dp) & (value <= costs.domain) & splits_heads(costs, value)
        case "cp":
            return divides(value, plan.dp) & (value <= np.maximum(costs.tokens / SHORTEST_SLICE, 1))
        case "ep":
            return divides(value, plan.devices / plan.pp) & divides(value, np.maximum(costs.experts, 1))
        case "micro_batch":
            return divides(value, plan.passes) & (value <= largest_micro_batch(plan))
        case "vp":
            return value <= most_virtual_stages(costs, plan)
    return np.ones(np.broadcast_shapes(value.shape, plan.pp.shape), bool)


def largest_micro_batch(plan: Plan) -> Floats:
    """That which still gives each stage a micro batch."""
    return np.clip(plan.global_batch / (plan.dp * plan.pp), 1, CHOICES["micro_batch"][-1])


def most_virtual_stages(costs: Costs, plan: Plan) -> Floats:
    most = np.clip((costs.layers + OUTER_LAYERS) / plan.pp, 1, CHOICES["vp"][-1])
    return np.where((plan.pp > 1) & (plan.passes >= plan.pp), most, 1)


def sensible_devices(costs: Costs, plan: Plan) -> Floats:
    """The smallest cluster that has room for the model, doubling from one node. Open keys stand at 1."""
    model, experts = (
        np.minimum(group, MAX_DEVICES).astype(np.int64) for group in (plan.tp * plan.pp * plan.cp, plan.pp * plan.ep)
    )
    smallest = np.lcm(np.lcm(model, experts), NODE)
    trained = costs.dense_trained + costs.expert_trained
    state = costs.dense_weights + costs.expert_weights + (1 + costs.optimizer_ratio) * trained
    devices: Floats = smallest * 2 ** np.ceil(np.log2(np.maximum(state / (STATE_SHARE * costs.capacity * smallest), 1)))
    return devices
