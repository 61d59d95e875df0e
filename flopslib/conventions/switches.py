"""The ways in which trainers depart from the exact count. A switch rewrites one charge, and names no family."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from flopslib.architecture import Architecture, Block, Layer
from flopslib.conventions.pairs import ChunkSquares, FullRows, Squares
from flopslib.count import FLOPS_PER_MAC, Charge
from flopslib.masks import ChunkedPairs, SelectedPairs
from flopslib.ops import AttentionCore, Component, DeltaRule, Embedding, Linear, Op, StateSpaceScan, StreamMix
from flopslib.recipe import Recipe
from flopslib.walk import Section, Site
from flopslib.workload import TOKENS, CausalPairs, Patches, Statistic


class Subject(NamedTuple):
    """What is being counted."""

    architecture: Architecture
    recipe: Recipe


Rule = Callable[[Charge, Subject], Iterable[Charge] | None]
"""What a trainer charges in place of one charge, or None if it agrees."""


def _has(kind: type[Op], blocks: Iterable[Block]) -> bool:
    return any(isinstance(op, kind) for block in blocks for op in block.ops)


def halved(charge: Charge, twice_the_pairs: Statistic) -> Sequence[Charge]:
    return [charge._replace(flops=charge.flops // 2, per=twice_the_pairs)]


def free(*parts: Component | Section) -> Rule:
    return lambda charge, _: () if charge.site.op.component in parts or charge.site.section in parts else None


def full_backward(charge: Charge, subject: Subject) -> Sequence[Charge]:
    return [charge._replace(passes=1 if subject.recipe.forward_only else 3)]


def lookup_as_product(charge: Charge, subject: Subject) -> Sequence[Charge] | None:
    op, logits = charge.site.op, subject.architecture.logits
    if isinstance(op, Embedding) and (op.entries, op.width) == (logits.outputs, logits.inputs):
        return [charge._replace(flops=FLOPS_PER_MAC * op.parameters)]
    return None


def causal_images(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    return [charge._replace(per=CausalPairs(charge.per.window))] if isinstance(charge.per, CausalPairs) else None


def half_squares(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    if isinstance(charge.site.op, AttentionCore):
        match charge.per:
            case CausalPairs(window) | SelectedPairs(window):
                return halved(charge, Squares(window))
            case ChunkedPairs(chunk):
                return halved(charge, ChunkSquares(chunk))
    return None


def windows_as(form: Callable[[int], Statistic]) -> Rule:
    def rule(charge: Charge, _: Subject) -> Sequence[Charge] | None:
        match charge.site.op, charge.per:
            case AttentionCore(pairs=CausalPairs()), Squares(int(window)):
                return [charge._replace(per=form(window))]
        return None

    return rule


def without_output_gate(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    op = charge.site.op
    if isinstance(op, Linear) and op.gate:
        return [charge._replace(flops=charge.flops - FLOPS_PER_MAC * op.inputs * op.gate)]
    return None


def delta_rule_as(flops_per_head: Callable[[DeltaRule], int]) -> Rule:
    def rule(charge: Charge, _: Subject) -> Sequence[Charge] | None:
        op = charge.site.op
        return [charge._replace(flops=op.heads * flops_per_head(op))] if isinstance(op, DeltaRule) else None

    return rule


def scan_at_seven(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    op = charge.site.op
    if isinstance(op, StateSpaceScan):
        return [charge._replace(flops=7 * op.heads * op.head_dim * op.state)]
    return () if op.component is Component.CONVOLUTION and _has(StateSpaceScan, [charge.site.block]) else None


def latent_norms(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    op = charge.site.op
    if isinstance(op, AttentionCore) and op.latent and not charge.product:
        return charge, charge._replace(flops=FLOPS_PER_MAC * (op.latent.q_rank + op.latent.kv_rank), per=TOKENS)
    return None


def streams_by_element(charge: Charge, subject: Subject) -> Sequence[Charge] | None:
    """Reading the streams is two FLOPs for each element, and writing them one. Their last join is free."""
    op = charge.site.op
    if isinstance(op, StreamMix):
        return [charge._replace(flops=charge.flops + 3 * op.streams * op.width)]
    joins = op.component is Component.HYPER_CONNECTION and charge.site.section is Section.HEAD
    return () if joins and _has(StreamMix, subject.architecture.layers[-1]) else None


def mergers_per_patch(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    merges = charge.site.op.component is Component.VISION_MERGER and isinstance(charge.per, Patches)
    return [charge._replace(per=Patches())] if merges else None


def without_free_size_tower(charge: Charge, subject: Subject) -> Sequence[Charge] | None:
    tower = subject.architecture.vision
    return () if charge.site.section is Section.VISION and tower and not tower.side else None


def frozen_tower_forward(charge: Charge, subject: Subject) -> Sequence[Charge] | None:
    """A frozen tower runs forward only, but for its last projection."""
    tower, frozen = subject.architecture.vision, {"vision", "vision_encoder"}.intersection(subject.recipe.frozen)
    if tower and frozen and charge.site.section is Section.VISION and charge.site.op != tower.blocks[-1].ops[-1]:
        return [charge._replace(passes=1)]
    return None


def full_rows(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    return None if charge.site.section is Section.VISION else [charge._replace(per=FullRows(charge.per))]


def mtp_as_full_attention(charge: Charge, _: Subject) -> Sequence[Charge] | None:
    section = charge.site.section
    if section is Section.MTP_LAYER and isinstance(charge.per, CausalPairs | ChunkedPairs):
        return [charge._replace(per=CausalPairs())]
    return () if section in (Section.MTP_MERGE, Section.MTP_HEAD) else None


def _misses_parts_of_last(architecture: Architecture) -> bool:
    """Whether the layer of multi-token prediction lacks the last layer's delta rule or its experts."""

    def parts(layer: Layer) -> set[Component]:
        ops = (op for block in layer for op in block.ops)
        return {op.component for op in ops if isinstance(op, DeltaRule) or op.component is Component.ROUTED_EXPERTS}

    last = architecture.layers[-1]
    return bool(parts(last) - parts(architecture.mtp_layer or last))


def mtp_with_norms(charge: Charge, subject: Subject) -> Sequence[Charge] | None:
    """Three norms in the merge, and no merge in Mamba hybrids. The layer is the last one again."""
    site, (architecture, recipe) = charge.site, subject
    if site.section is Section.MTP_MERGE and isinstance(site.op, Linear) and site.op.component is not Component.LORA:
        # The inputs are two hidden states, so three FLOPs for each of their elements make three norms.
        merge = charge._replace(flops=site.op.inputs * (FLOPS_PER_MAC * site.op.outputs + 3))
        return () if _has(StateSpaceScan, architecture.distinct_blocks()) else [merge]
    if not (recipe.mtp_layers and _misses_parts_of_last(architecture)):
        return None
    if len(architecture.layers) - 1 in site.layers[-1:]:
        return charge, charge._replace(site=Site(Section.MTP_LAYER, (), recipe.mtp_layers, *site[3:]))
    return () if site.section is Section.MTP_LAYER else None
