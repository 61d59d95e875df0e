"""The time of a step."""

from typing import NamedTuple

import numpy as np

from flopslib.prediction.costs import Costs
from flopslib.prediction.layout import FSDP, FULL, SELECTIVE, UNSHARDED, Floats, Plan


class Times(NamedTuple):
    """Seconds that add up to a step."""

    matmul: Floats
    attention: Floats
    memory_bound: Floats
    recompute: Floats
    communication: Floats
    bubble: Floats
    optimizer: Floats

    @property
    def total(self) -> Floats:
        return sum(self[1:], self[0])


def expert_shards(costs: Costs, plan: Plan) -> Floats:
    """The devices of a stage that share one copy of the experts. Tensor parallelism splits only wide experts."""
    wide = np.minimum(plan.ep * plan.tp, plan.devices / plan.pp)
    return np.where(costs.wide_experts, wide, np.maximum(plan.ep, plan.tp))


def slowest_stage(costs: Costs, pp: Floats) -> Floats:
    """The share of the model's time on the fullest stage, once whole layers are dealt out as evenly as they go."""
    total, others = costs.layers + costs.last_layers, np.maximum(pp - 1, 1)
    last = np.maximum(np.floor(total / pp - costs.last_layers), 0)
    fewer = np.maximum(last + costs.last_layers, np.ceil((costs.layers - last) / others))
    more = np.maximum(last + 1 + costs.last_layers, np.ceil((costs.layers - last - 1) / others))
    return np.where(pp > 1, np.maximum(np.minimum(fewer, more) / total, 1 / pp), 1)


def ring_pace(costs: Costs, size: Floats, stride: Floats | float) -> Floats:
    """Seconds for each byte that a group of `size` devices, `stride` apart, gathers or scatters."""
    fast = costs.fast_pace * np.maximum(size - 1, costs.lanes * (size > 1))
    # The members on one node share the traffic that leaves it.
    slow = (size * stride > costs.domain) * (size - 1) * costs.slow_pace * np.minimum(stride / costs.domain, 1)
    pace: Floats = np.maximum(fast, slow) / size
    return pace


def dispatch_pace(costs: Costs, ep: Floats, shards: Floats) -> Floats:
    """Seconds for each byte that is routed to an expert. A token crosses to another node once for all its experts."""
    nodes, top_k = np.maximum(ep / costs.domain, 1), np.maximum(costs.top_k, 1)
    crossings = (nodes - 1) * (1 - np.power(1 - 1 / nodes, top_k)) / top_k
    # Each device that holds a slice of the expert needs the token.
    pace: Floats = costs.fast_pace * (shards - 1) / ep + costs.slow_pace * crossings
    return pace


def _longer(one: Floats, other: Floats) -> Floats:
    """Two things at once. Layers differ, so near a tie each waits for the other at times."""
    one, other = one * one, other * other
    return np.sqrt(np.sqrt(one * one + other * other))


def step_times(costs: Costs, plan: Plan, passes: Floats | None = None) -> Times:
    """A bound may ask for a fractional number of `passes`."""
    tp, pp, cp, passes = plan.tp, plan.pp, plan.cp, plan.passes if passes is None else passes
    shards, stage = expert_shards(costs, plan), plan.devices / pp
    rows = plan.micro_batch / (tp * cp)

    # One micro batch through all stages.
    matmul = rows * (costs.matmul + costs.whole_matmul * tp) + costs.dense_read / tp + costs.expert_read / shards
    attention = rows * (costs.attention + costs.attention_edge * cp)
    memory_bound = rows * costs.memory_bound
    kernels = matmul + attention + memory_bound
    memory_bound += np.sqrt(kernels * kernels + costs.host * costs.host) - kernels + costs.dispatch_wait
    traffic = costs.tp_sent * tp * ring_pace(costs, tp, 1.0) + costs.cp_sent * cp * ring_pace(costs, cp, tp)
    traffic = rows * (traffic + costs.ep_sent * dispatch_pace(costs, plan.ep, shards))
    full, selective = plan.recompute == FULL, plan.recompute == SELECTIVE
    recompute = costs.redone * (full + selective * costs.selective_share) * (matmul + memory_bound + traffic)
    recompute += costs.redone_attention * (full + selective * costs.selective_attention) * attention
    hop = np.where(plan.devices > costs.domain, costs.slow_pace, costs.fast_pace)
    traffic += (pp > 1) * (rows * costs.pp_sent * hop + costs.hop_wait) * pp * plan.vp
    one_pass = matmul + attention + memory_bound + recompute + traffic

    fullest = slowest_stage(costs, pp)
    bubble = one_pass * (passes * (fullest - 1 / pp) + costs.bubble_share * (1 - fullest) / plan.vp)

    # Gradients are reduced once a step. FSDP without a pipeline does so, and gathers twice, for each micro batch.
    dense_pace, expert_pace = ring_pace(costs, stage / tp, tp) / tp, ring_pace(costs, stage / shards, shards) / shards
    gradients = (costs.dense_trained * dense_pace + costs.expert_trained * expert_pace) / pp
    weights = (costs.dense_weights * dense_pace + costs.expert_weights * expert_pace) / pp
    fsdp = plan.sharding == FSDP
    repeats = np.where(fsdp & (pp == 1), passes, 1)
    sync = gradients + np.where(fsdp, weights * (1 + ((pp == 1) & (costs.saved > 0))), gradients)
    window = one_pass / pp
    hidden = (1 - costs.dp_exposed) * (sync + window - _longer(sync, window))
    trained = costs.dense_trained / tp + costs.expert_trained / shards
    sharded = (costs.dense_trained + costs.expert_trained) / stage
    optimizer = costs.update * np.where(plan.sharding == UNSHARDED, trained, sharded) / pp

    stretch = (1 + costs.jitter * np.log2(plan.devices)) / costs.busy
    each = stretch * passes / pp
    communication = each * traffic + stretch * repeats * (sync - hidden)
    computing = (each * part for part in (matmul, attention, memory_bound, recompute))
    return Times._make([*computing, communication, stretch * bubble, stretch * optimizer])
