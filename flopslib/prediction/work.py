"""The pass over a description that prediction needs: what one row of a batch computes, moves and keeps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from flopslib.loading import load
from flopslib.prediction.layout import Floats
from flopslib.prediction.tally import tally_of
from flopslib.recipe import Recipe
from flopslib.walk import walk
from flopslib.workload import Batch, Statistic

if TYPE_CHECKING:
    from flopslib.model import Model


class Work(NamedTuple):
    """Forward and backward together, without recomputation. Sizes are in elements."""

    # For one row:
    tokens: Floats
    flops: Floats
    dense_flops: Floats
    """Of the products that a low precision speeds up, apart from routed experts."""
    expert_flops: Floats
    wide_flops: Floats
    """Of the products that stay in 16 bits."""
    attention_flops: Floats
    scan_flops: Floats
    last_flops: Floats
    """Of the head and multi-token prediction, which the last pipeline stage runs."""
    redone_flops: Floats
    """What full recomputation adds, attention included."""
    redone_attention_flops: Floats
    scores: Floats
    head_padding_flops: Floats
    attention_moved: Floats
    whole_moved: Floats
    """Operands of products that each tensor-parallel device holds in full."""
    split_moved: Floats
    expert_moved: Floats
    expert_biased: Floats
    stream_moved: Floats
    """By norms, and the residual sums beside them."""
    scan_moved: Floats
    logits: Floats
    tp_sent: Floats
    cp_sent: Floats
    dispatched: Floats
    saved: Floats
    saved_inputs: Floats
    """Those of the saved elements that a low precision keeps in one byte."""
    saved_scores: Floats
    # For one micro batch of any size:
    kernels: Floats
    dense_read: Floats
    expert_read: Floats
    dispatches: Floats
    # For the model:
    dense_weights: Floats
    expert_weights: Floats
    dense_trained: Floats
    expert_trained: Floats
    embedding_weights: Floats
    layers: Floats
    width: Floats
    vocabulary: Floats
    heads: Floats
    """The greatest number that divides the heads of every layer."""
    kv_heads: Floats
    experts: Floats
    top_k: Floats
    expert_width: Floats
    sparse_attention: Floats
    delta_rule: Floats
    images: Floats
    stand_in: Floats


TWIN_HEAD_DIM = 128
_FIELD = {name: index for index, name in enumerate(Work._fields)}


def work_of(model: "Model", recipe: Recipe, batches: Sequence[Batch]) -> Floats:
    """The fields of `Work` x batches."""
    if model.architecture is None:
        return np.hstack([_stand_in(model, batch) for batch in batches])
    work = np.zeros((len(_FIELD), len(batches)))
    for has_images in {bool(batch.images) for batch in batches}:
        chosen = [index for index, batch in enumerate(batches) if bool(batch.images) == has_images]
        padded = [batches[index].padded for index in chosen]
        # Not a matrix product, whose rounding would depend on the other batches.
        work[:, chosen] = sum(
            np.outer(column, [statistic.total(batch) / batch.rows if statistic else 1.0 for batch in padded])
            for statistic, column in _coefficients(model, recipe, has_images).items()
        )
    return work


@lru_cache(maxsize=32)
def _coefficients(model: "Model", recipe: Recipe, has_images: bool) -> dict[Statistic | None, Floats]:
    architecture = model.architecture
    assert architecture
    tally = tally_of(list(walk(architecture, replace(recipe, recompute="full"), has_images)))
    shape = {"layers": len(architecture.layers), "width": architecture.logits.inputs, "images": has_images}
    columns: dict[Statistic | None, Floats] = defaultdict(lambda: np.zeros(len(_FIELD)))
    for (name, statistic), amount in (tally | {(name, None): size for name, size in shape.items()}).items():
        columns[statistic][_FIELD[name]] = amount
    return columns


def _stand_in(model: "Model", batch: Batch) -> Floats:
    """For a model known by its own count alone: a dense transformer of usual proportions with those FLOPs."""
    assert model.own_count
    flops = model.own_count.total(batch)
    # A layer has about 12 width^2 weights, each of which costs 6 FLOPs a token; there are as many layers as heads.
    heads = min(8 * max(round((flops / batch.tokens / (72 * TWIN_HEAD_DIM**2)) ** (1 / 3) / 8), 1), 512)
    work = work_of(_twin(heads), Recipe(), [Batch(batch.lengths, rows=batch.rows)])
    work[_FIELD["flops"] : _FIELD["kernels"]] *= flops / batch.rows / work[_FIELD["flops"]]
    work[_FIELD["stand_in"]] = 1
    return work


@cache
def _twin(heads: int) -> "Model":
    sizes = {"hidden_size": heads * TWIN_HEAD_DIM, "intermediate_size": heads * TWIN_HEAD_DIM * 8 // 3}
    return load({"model_type": "llama", "num_hidden_layers": heads, "num_attention_heads": heads} | sizes)
