"""The least memory and time that a layout can come to, however its open keys are settled."""

import numpy as np

from flopslib.prediction.choices import largest_micro_batch, most_virtual_stages
from flopslib.prediction.costs import Costs
from flopslib.prediction.layout import FSDP, FULL, KEEP_ALL, OPEN, ZERO1, Floats, Plan
from flopslib.prediction.memory import activation_bytes, state_bytes
from flopslib.prediction.timing import step_times


def least_memory(costs: Costs, plan: Plan) -> tuple[Floats, Floats]:
    """The bytes of state, and of activations. Devices, tp, pp and cp are settled."""
    lean = _with(costs, plan, micro_batch=1, sharding=FSDP, recompute=FULL)
    weights, gradients, optimizer = state_bytes(costs, lean)
    return weights + gradients + optimizer, activation_bytes(costs, lean)


def least_time(costs: Costs, plan: Plan, room: Floats) -> Floats:
    """The step's time itself if no key is open. `room` is how many times the least activations fit."""
    smallest = plan._replace(micro_batch=np.abs(plan.micro_batch))
    largest = 2 ** np.floor(np.log2(np.clip(room, 1, largest_micro_batch(plan))))
    quick = _with(costs, plan, micro_batch=largest, sharding=ZERO1, recompute=KEEP_ALL)
    # Kernels get the largest micro batch, and the bubble the smallest; experts get every device and no traffic.
    stages = np.where(plan.vp == OPEN, most_virtual_stages(costs, smallest), 1)
    hopeful = costs._replace(
        bubble_share=costs.bubble_share * smallest.micro_batch / quick.micro_batch / stages,
        **{name: getattr(costs, name) * (plan.ep != OPEN) for name in ("ep_sent", "expert_weights", "expert_trained")},
    )
    return step_times(hopeful, quick, plan.global_batch / (plan.dp * quick.micro_batch)).total


def _with(costs: Costs, plan: Plan, **values: Floats | float) -> Plan:
    values |= {"vp": 1, "ep": np.maximum(np.minimum(costs.experts, plan.devices / plan.pp), 1)}
    fields = {key: getattr(plan, key) for key in values}
    return plan._replace(**{key: np.where(field == OPEN, values[key], field) for key, field in fields.items()})
