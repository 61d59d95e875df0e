"""The tensors that backward needs from forward, with fused norms, activations and attention."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from flopslib.ops import AttentionCore, Component, Embedding, Linear, Op
from flopslib.walk import Site
from flopslib.workload import Statistic


class Saved(NamedTuple):
    elements: float
    per: Statistic
    input_of: Component | None = None
    """The product whose weight gradient alone needs it, and which may keep it in its own precision."""


def saved_tensors(sites: Sequence[Site]) -> Iterator[Saved]:
    """All but the logits, which the loss keeps."""
    for _, group in groupby(sites, lambda site: (site.section, site.layers, id(site.block))):
        block = [site for site in group if site.products]
        ops = {site.op.name: site.op for site in block}
        kept: set[tuple[str, ...]] = set()
        for site in block:
            for tensor in _saved_by(site, ops, kept):
                yield tensor._replace(elements=site.repeats * tensor.elements)


def _saved_by(site: Site, ops: dict[str, Op], kept: set[tuple[str, ...]]) -> Iterator[Saved]:
    op, (product, passes) = site.op, site.products[-1]
    if isinstance(op, Embedding) or passes.needed == 1:
        return
    if isinstance(op, AttentionCore):
        kept.add((op.name,))
        yield Saved((op.heads + op.kv_heads) * (op.qk_dim + op.v_dim), op.per)
    elif isinstance(op, Linear):
        # Products that read one tensor share it, but each routed token is a copy.
        source = op.reads if op.copies == 1 else (*op.reads, "routed")
        if passes.weight_gradient and source not in kept:
            kept.add(source)
            yield Saved(op.visited * op.inputs, op.per, op.component)
        # Between two linear maps stands an activation, which keeps its inputs.
        if passes.input_gradients and op.component is not Component.LORA:
            for before in map(ops.get, op.reads):
                if isinstance(before, Linear) and before.component is op.component is not Component.EXPERT_LATENT:
                    yield Saved(before.visited * before.outputs, before.per)
    else:
        # Half of what it moves is its input.
        yield Saved(product.moved / 2, product.moved_per or product.per)
