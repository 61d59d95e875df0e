"""The switches for attention that picks or compresses its keys."""

from collections.abc import Sequence

from flopslib.architecture import Architecture, Block
from flopslib.conventions.pairs import CompressedSquares, IfLonger, MeanTopK, RowTopK, Squares
from flopslib.conventions.switches import Subject, halved
from flopslib.count import FLOPS_PER_MAC, Charge
from flopslib.masks import CompressedPairs, SelectedBlockPairs, SelectedPairs
from flopslib.ops import AttentionCore, Component, IndexerCore, Scale
from flopslib.workload import TOKENS, CausalPairs

_INDEXER = Component.INDEXER_PROJ, Component.INDEXER_CORE


def _core(block: Block) -> AttentionCore | None:
    return next((op for op in block.ops if isinstance(op, AttentionCore)), None)


def _top_k(block: Block) -> int | None:
    core = _core(block)
    return core.pairs.top_k if core and isinstance(core.pairs, SelectedPairs) else None


def _compresses(architecture: Architecture) -> bool:
    return any(core and isinstance(core.pairs, CompressedPairs) for core in map(_core, architecture.distinct_blocks()))


def indexer_beyond_top_k(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    op = charge.site.op
    if op.component in _INDEXER and (top_k := _top_k(charge.site.block)):
        [charge] = halved(charge, Squares()) if isinstance(op, IndexerCore) else [charge]
        return [charge._replace(per=IfLonger(charge.per, top_k))]
    return None


def absorbed_and_distilled(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    """Sparse attention in the latent space, with an indexer that learns from its scores."""
    op, core, top_k = charge.site.op, _core(charge.site.block), _top_k(charge.site.block)
    if not (core and core.latent and top_k):
        return None
    selected, trains = MeanTopK(top_k), charge.passes > 1
    keys, values = core.heads * (core.latent.kv_rank + core.latent.rope_dim), core.heads * core.latent.kv_rank
    if op is core:
        return [charge._replace(flops=(keys, values)[charge.product], per=selected)]
    if op.component is Component.INDEXER_PROJ:
        return [charge._replace(passes=1 + trains)]
    if isinstance(op, IndexerCore):
        # On the selected pairs alone: both gradients of its scores, and the core's scores that teach it.
        loss = charge._replace(flops=charge.flops + keys, per=selected, passes=int(trains), forward=False)
        return charge._replace(passes=1), loss
    return None


def blocks_as_dense(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    op, core = charge.site.op, _core(charge.site.block)
    if not (core and isinstance(core.pairs, SelectedBlockPairs)):
        return None
    if op is core:
        return [charge._replace(per=CausalPairs())]
    return () if op.component in _INDEXER else None


def compressed_half_squares(charge: Charge, subject: Subject) -> Sequence[Charge] | None:
    """Half the rectangle of queries and compressed keys. The indexer's sum over its heads is a product."""
    match charge.site.op, charge.per:
        case AttentionCore(), CompressedPairs(rate, top_k, window):
            return *halved(charge, Squares(window)), *halved(charge, CompressedSquares(rate, top_k))
        case IndexerCore(heads=heads, dim=dim), CompressedPairs(rate) if _compresses(subject.architecture):
            return halved(charge._replace(flops=FLOPS_PER_MAC * heads * (dim + 1)), CompressedSquares(rate))
    return None


def compressed_on_rows(charge: Charge, subject: Subject) -> Sequence[Charge] | None:
    """Every token reads a whole window, the indexer scores the whole rectangle, and the block's norms are weights."""
    op = charge.site.op
    if not (_core(charge.site.block) and _compresses(subject.architecture)):
        return None
    match op, charge.per:
        case AttentionCore(), CompressedPairs(rate, top_k, window):
            far = halved(charge, RowTopK(rate, top_k) if top_k else CompressedSquares(rate))
            return charge._replace(flops=charge.flops * window, per=TOKENS), *far
        case AttentionCore(), CausalPairs(int(window)):
            return [charge._replace(flops=charge.flops * window, per=TOKENS)]
        case IndexerCore(), CompressedPairs(rate):
            return [charge._replace(per=CompressedSquares(rate))]
        case Scale(component=Component.NORM, size=size), _ if "." not in op.name:
            return [charge._replace(flops=FLOPS_PER_MAC * size)]
    return None
