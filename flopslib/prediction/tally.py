"""What each operation adds to the fields of `Work`."""

import math
from collections import defaultdict

from flopslib.count import FLOPS_PER_MAC
from flopslib.gradients import Passes
from flopslib.ops import INPUT, AttentionCore, Component, DeltaRule, Embedding, IndexerCore, Linear, Product, Scale
from flopslib.prediction.saved import saved_tensors
from flopslib.walk import MTP_SECTIONS, Section, Site
from flopslib.workload import TOKENS, Statistic

# Low-precision recipes quantise the decoder's large products and leave the rest in 16 bits.
QUANTISED = {
    Component.ATTENTION_PROJ,
    Component.RECURRENCE_PROJ,
    Component.MLP,
    Component.ROUTED_EXPERTS,
    Component.EXPERT_LATENT,
    Component.SHARED_EXPERT,
}
LAST_STAGE = (Section.HEAD, *MTP_SECTIONS)
HEAD_TILE = 32
"""Attention kernels pad a head to a multiple of this."""

Tally = defaultdict[tuple[str, Statistic | None], float]
"""For a field, the amount for each unit of a statistic, or for None the amount that no batch changes."""


def tally_of(sites: list[Site]) -> Tally:
    tally: Tally = defaultdict(float, {("tokens", TOKENS): 1})
    for site in sites:
        _add_weights(tally, site)
        for product, passes in site.products:
            if product.executed:
                _add_product(tally, site, product, passes)
    for tensor in saved_tensors(sites):
        tally["saved", tensor.per] += tensor.elements
        tally["saved_inputs", tensor.per] += tensor.elements * (tensor.input_of in QUANTISED)
    return tally


def _add_weights(tally: Tally, site: Site) -> None:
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
    if isinstance(op, DeltaRule):
        tally["delta_rule", None] = 1
    if isinstance(op, Linear) and op.component is Component.HEAD:
        tally["vocabulary", None] = op.outputs
    if isinstance(op, Linear) and op.component is Component.ROUTED_EXPERTS:
        tally["experts", None] = math.gcd(int(tally["experts", None]), op.copies)
        tally["top_k", None], tally["expert_width", None] = op.visited, op.inputs


def _is_routed(site: Site) -> bool:
    op = site.op
    return op.component is Component.ROUTED_EXPERTS or (op.component is Component.LORA and getattr(op, "copies", 1) > 1)


def _add_product(tally: Tally, site: Site, product: Product, passes: Passes) -> None:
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


def _add_linear(tally: Tally, site: Site, op: Linear, passes: Passes) -> None:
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
