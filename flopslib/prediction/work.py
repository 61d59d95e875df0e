"""The pass over a description that prediction needs: what one row of a batch computes, moves and keeps."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from flopslib.count import FLOPS_PER_MAC
from flopslib.gradients import Passes
from flopslib.loading import load
from flopslib.ops import INPUT, AttentionCore, Component, Embedding, IndexerCore, Linear, Product, Scale
from flopslib.prediction.layout import Floats
from flopslib.prediction.saved import saved_tensors
from flopslib.recipe import Recipe
from flopslib.walk import Section, Site
from flopslib.workload import TOKENS, Batch, Statistic

if TYPE_CHECKING:
    from flopslib.model import Model

# Low-precision recipes quantise the decoder's large products and leave the rest in 16 bits.
QUANTISED = {
    Component.ATTENTION_PROJ,
    Component.RECURRENCE_PROJ,
    Component.MLP,
    Component.ROUTED_EXPERTS,
    Component.EXPERT_LATENT,
    Component.SHARED_EXPERT,
}
LAST_STAGE = (Section.HEAD, Section.MTP_MERGE, Section.MTP_LAYER, Section.MTP_HEAD)
HEAD_TILE = 32
"""Attention kernels pad a head to a multiple of this."""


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
    tp_calls: Floats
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
    images: Floats
    stand_in: Floats


_Tally = defaultdict[tuple[str, Statistic | None], float]
_FIELD = {name: index for index, name in enumerate(Work._fields)}


def work_of(model: "Model", recipe: Recipe, batches: Sequence[Batch]) -> Floats:
    """The fields of `Work` x batches."""
    if model.architecture is None:
        return np.hstack([_stand_in(model, recipe, batch) for batch in batches])
    work = np.empty((len(_FIELD), len(batches)))
    for has_images in {bool(batch.images) for batch in batches}:
        chosen = [index for index, batch in enumerate(batches) if bool(batch.images) == has_images]
        tally = _tally(model.sites(batches[chosen[0]], replace(recipe, recompute="full", convention="exact")))
        shape = {
            "layers": len(model.architecture.layers),
            "width": model.architecture.logits.inputs,
            "images": has_images,
        }
        tally.update({(name, None): size for name, size in shape.items()})
        statistics = {statistic: index for index, statistic in enumerate(dict.fromkeys(key[1] for key in tally))}
        coefficients = np.zeros((len(_FIELD), len(statistics)))
        for (name, statistic), amount in tally.items():
            coefficients[_FIELD[name], statistics[statistic]] = amount
        padded = [batches[index].padded for index in chosen]
        totals = [[s.total(batch) / batch.rows if s else 1 for batch in padded] for s in statistics]
        # Not a matrix product, whose rounding would depend on the other batches.
        work[:, chosen] = (coefficients[:, :, None] * np.array(totals, float)).sum(axis=1)
    return work


def _tally(sites: list[Site]) -> _Tally:
    tally: _Tally = defaultdict(float, {("tokens", TOKENS): 1})
    for site in sites:
        _add_weights(tally, site)
        for product, passes in site.products:
            if product.executed:
                _add_product(tally, site, product, passes)
    for tensor in saved_tensors(sites):
        tally["saved", tensor.per] += tensor.elements
        tally["saved_inputs", tensor.per] += tensor.elements * (tensor.input_of in QUANTISED)
    return tally


def _add_weights(tally: _Tally, site: Site) -> None:
    op, weights = site.op, site.repeats * site.op.parameters
    kind = "expert" if _is_routed(site) else "dense"
    tally[f"{kind}_weights", None] += weights
    tally[f"{kind}_trained", None] += weights * site.trainable
    if site.section is Section.EMBEDDING:
        tally["embedding_weights", None] += weights
    if site.section is Section.DECODER and (heads := getattr(op, "heads", 0)) and not isinstance(op, IndexerCore):
        for name, count in (("heads", heads), ("kv_heads", getattr(op, "kv_heads", heads))):
            tally[name, None] = math.gcd(int(tally[name, None]), count)
    if isinstance(op, IndexerCore):
        tally["sparse_attention", None] = 1
    if isinstance(op, Linear) and op.component is Component.HEAD:
        tally["vocabulary", None] = op.outputs
    if isinstance(op, Linear) and op.component is Component.ROUTED_EXPERTS:
        tally["experts", None] = math.gcd(int(tally["experts", None]), op.copies)
        tally["top_k", None], tally["expert_width", None] = op.visited, op.inputs


def _is_routed(site: Site) -> bool:
    op = site.op
    return op.component is Component.ROUTED_EXPERTS or (op.component is Component.LORA and getattr(op, "copies", 1) > 1)


def _add_product(tally: _Tally, site: Site, product: Product, passes: Passes) -> None:
    op, per, times = site.op, product.per, site.repeats * passes.needed
    flops, redone = FLOPS_PER_MAC * product.macs, site.repeats * (passes.executed - passes.needed)
    moved_per = product.moved_per or per
    tally["flops", per] += times * flops
    tally["redone_flops", per] += redone * flops
    tally["last_flops", per] += times * flops * (site.section in LAST_STAGE)
    tally["kernels", None] += times
    if isinstance(op, Linear):
        _add_linear(tally, site, op, passes)
    elif isinstance(op, AttentionCore | IndexerCore):
        tally["attention_flops", per] += times * flops
        tally["redone_attention_flops", per] += redone * flops
        tally["attention_moved", moved_per] += times * product.moved
        if isinstance(op, AttentionCore):
            dim = product.macs // op.heads
            tally["scores", per] += times * op.heads / 2
            tally["saved_scores", per] += site.repeats * op.heads / 2 * bool(passes.input_gradients)
            tally["head_padding_flops", per] += times * FLOPS_PER_MAC * op.heads * (-dim % HEAD_TILE)
            tally["cp_sent", op.per] += times * op.kv_heads * dim * (site.section is not Section.VISION)
    elif isinstance(op, Scale | Embedding):
        tally["stream_moved", moved_per] += site.repeats * (1 + 2 * (passes.needed > 1)) * product.moved
    else:
        tally["scan_flops", per] += times * flops
        tally["scan_moved", moved_per] += times * product.moved


def _add_linear(tally: _Tally, site: Site, op: Linear, passes: Passes) -> None:
    times, directions = site.repeats * passes.needed, site.repeats * (1 + (passes.needed > 1))
    flops = times * FLOPS_PER_MAC * op.visited * op.inputs * op.outputs
    closes = not any(op.name in other.reads for other in site.block.ops) and op.component is not Component.LORA
    if _is_routed(site):
        tally["expert_flops", op.per] += flops
        tally["expert_moved", op.per] += times * op.visited * (op.inputs + op.outputs)
        tally["expert_biased", op.per] += times * op.visited * op.outputs * op.bias
        tally["expert_read", None] += times * op.weights_read
        if op.component is Component.ROUTED_EXPERTS and op.name.endswith("down_proj"):
            # Tokens travel to their experts and back.
            tally["dispatched", op.per] += 2 * directions * op.visited * op.outputs
            tally["dispatches", None] += 2 * directions
        return
    tally["dense_flops" if op.component in QUANTISED else "wide_flops", op.per] += flops
    tally["dense_read", None] += times * op.weights_read
    # Tensor parallelism splits the outputs of a block's first products, and the inputs of its last.
    leaves = closes and INPUT not in op.reads
    whole, split = (op.outputs, op.inputs) if leaves else (op.inputs, op.outputs)
    tally["whole_moved", op.per] += times * whole
    if op.component is Component.HEAD:
        tally["logits", op.per] += times * split
    else:
        tally["split_moved", op.per] += times * split
    if leaves:
        # The stream is gathered before the block and scattered after it.
        tally["tp_sent", op.per] += 2 * directions * op.outputs
        tally["tp_calls", None] += 2 * directions


def _stand_in(model: "Model", recipe: Recipe, batch: Batch) -> Floats:
    """For a model known by its own count alone: a dense transformer of usual proportions with those FLOPs."""
    assert model.own_count
    flops, head_dim = model.own_count.total(batch), 128
    # A layer has about 12 width^2 weights, each of which costs 6 FLOPs a token; there are as many layers as heads.
    heads = min(8 * max(round((flops / batch.tokens / (72 * head_dim**2)) ** (1 / 3) / 8), 1), 512)
    config = {"model_type": "llama", "hidden_size": heads * head_dim, "intermediate_size": heads * head_dim * 8 // 3}
    twin = load(config | {"num_hidden_layers": heads, "num_attention_heads": heads})
    work = work_of(twin, Recipe(), [Batch(batch.lengths, rows=batch.rows)])
    work[_FIELD["flops"] : _FIELD["kernels"]] *= flops / batch.rows / work[_FIELD["flops"]]
    work[_FIELD["stand_in"]] = 1
    return work
