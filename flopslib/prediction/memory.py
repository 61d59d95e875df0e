"""The memory of the fullest device."""

from typing import NamedTuple

import numpy as np

from flopslib.prediction.costs import Costs
from flopslib.prediction.layout import FSDP, FULL, SELECTIVE, UNSHARDED, Floats, Plan
from flopslib.prediction.timing import expert_shards


class Memory(NamedTuple):
    """Bytes."""

    weights: Floats
    gradients: Floats
    optimizer: Floats
    activations: Floats

    @property
    def total(self) -> Floats:
        return sum(self[1:], self[0])


def memory_use(costs: Costs, plan: Plan) -> Memory:
    return Memory(*state_bytes(costs, plan), activation_bytes(costs, plan))


def state_bytes(costs: Costs, plan: Plan) -> tuple[Floats, Floats, Floats]:
    """Weights, gradients and optimizer state. The fullest stage has the embedding and the most layers."""
    share, shards = _layer_share(costs, plan), expert_shards(costs, plan)
    outside = np.minimum(2 * costs.embedding_weights, costs.dense_weights)
    dense = np.where(plan.pp > 1, (costs.dense_weights - outside) * share + outside / 2, costs.dense_weights)
    experts = costs.expert_weights * share
    dense_trained, experts_trained = costs.dense_trained * dense / costs.dense_weights, costs.expert_trained * share
    stage, fsdp = plan.devices / plan.pp, plan.sharding == FSDP
    held, trained = dense / plan.tp + experts / shards, dense_trained / plan.tp + experts_trained / shards
    own_trained = (dense_trained + experts_trained) / stage
    # Under a pipeline FSDP keeps a stage's weights and gradients whole for all micro batches.
    resharded = fsdp & (plan.pp == 1)
    gathered = np.minimum((dense + experts) / stage + costs.gathered_layers * held / costs.layers, held)
    optimizer = costs.optimizer_ratio * np.where(plan.sharding == UNSHARDED, trained, own_trained)
    return np.where(resharded, gathered, held), np.where(resharded, own_trained, trained), optimizer


def activation_bytes(costs: Costs, plan: Plan) -> Floats:
    full = plan.recompute == FULL
    saved = np.where(full, costs.saved_full, np.where(plan.recompute == SELECTIVE, costs.saved_selective, costs.saved))
    # What is recomputed comes back one layer at a time.
    working = costs.working + (costs.saved - saved) / costs.layers
    saved = saved * _layer_share(costs, plan)
    # The first stage holds a micro batch for each stage, and more when they interleave. The last holds the logits.
    in_flight = np.minimum(plan.pp + (plan.vp > 1) * (plan.pp - 1) / plan.vp, plan.passes)
    peak = np.maximum(saved * in_flight + working, saved + costs.logits)
    held: Floats = peak * plan.micro_batch / (plan.tp * plan.cp)
    return held


def _layer_share(costs: Costs, plan: Plan) -> Floats:
    return np.ceil(costs.layers / plan.pp) / costs.layers
