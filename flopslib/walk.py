"""The walk over a description that every pass shares."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum, auto
from typing import NamedTuple

from flopslib.architecture import Architecture, Block, Layer
from flopslib.frozen import Frozen
from flopslib.gradients import STREAM, Needy, Passes, Use, Visit, backward, with_cores_recomputed, with_layer_recomputed
from flopslib.mtp import mtp_head, mtp_merge
from flopslib.ops import Component, Linear, Op, Product
from flopslib.recipe import Recipe


class Section(StrEnum):
    EMBEDDING = auto()
    VISION = auto()
    DECODER = auto()
    HEAD = auto()
    MTP_MERGE = auto()
    MTP_LAYER = auto()
    MTP_HEAD = auto()


MTP_SECTIONS = Section.MTP_MERGE, Section.MTP_LAYER, Section.MTP_HEAD


class Site(NamedTuple):
    """An operation, in each of `repeats` places that cost the same."""

    section: Section
    layers: tuple[int, ...]
    """Decoder layer indices; empty in other sections."""
    repeats: int
    block: Block
    op: Op
    trainable: bool
    products: tuple[tuple[Product, Passes], ...]
    """Empty if it does not run, as in a vision tower without images."""


def walk(architecture: Architecture, recipe: Recipe, has_images: bool = False) -> Iterator[Site]:
    """Every operation of each group of identical layers, LoRA's adapters and multi-token prediction included."""
    if recipe.lora:
        recipe.lora.check(architecture)
    text = _Stream(recipe, frozen := Frozen(recipe.frozen, architecture))
    if architecture.vision:
        vision = _Stream(recipe, frozen)
        sites = vision.through(Section.VISION, architecture.vision.units())
        yield from sites if has_images else (site._replace(products=()) for site in sites)
        if has_images:
            text.needy = vision.needy
    yield from text.through(Section.EMBEDDING, [architecture.embedding])
    yield from text.through(Section.DECODER, architecture.layers)
    before_head = text.needy
    yield from text.through(Section.HEAD, [architecture.head])
    if depth := recipe.mtp_layers:
        text.needy = before_head
        yield from text.through(Section.MTP_MERGE, [architecture.mtp_merge or mtp_merge(architecture)] * depth)
        yield from text.through(Section.MTP_LAYER, [architecture.mtp_layer or architecture.layers[-1]] * depth)
        head = mtp_head(architecture)
        for site in text.through(Section.MTP_HEAD, [head] * depth):
            # The head's weight is shared, and so is its adapter.
            op = site.op
            yield (
                site._replace(op=replace(op, tied=True)) if site.block is head[-1] and isinstance(op, Linear) else site
            )


class _Stream:
    """Follows, from layer to layer, which tensors need a gradient."""

    def __init__(self, recipe: Recipe, frozen: Frozen) -> None:
        self.recipe, self.frozen = recipe, frozen
        self.needy: Needy = frozenset()

    def through(self, section: Section, layers: Sequence[Layer]) -> list[Site]:
        """Layers form a group when they have the same operations, with the same passes."""
        frozen_layers = self.frozen.layers if section is Section.DECODER else ()
        groups: dict[tuple[Hashable, ...], tuple[list[Visit], list[int]]] = {}
        # Comparing layers is slow, and equal layers are nearly always one object.
        met: dict[tuple[int, Needy, bool], tuple[list[int], Needy]] = {}
        for index, layer in enumerate(layers):
            key = id(layer), self.needy, index in frozen_layers
            if key not in met:
                visits, after = self._visit(layer, section, index in frozen_layers)
                likeness = (layer, *(visit[2:] for visit in visits)) if len(layers) > 1 else ()
                met[key] = groups.setdefault(likeness, (visits, []))[1], after
            indices, self.needy = met[key]
            indices.append(index)
        sites = []
        for visits, indices in groups.values():
            decoder_layers = tuple(indices) if section is Section.DECODER else ()
            sites += [Site(section, decoder_layers, len(indices), *visit) for visit in visits]
        return sites

    def _visit(self, layer: Layer, section: Section, all_frozen: bool) -> tuple[list[Visit], Needy]:
        uses = [(block, self._uses(block, all_frozen)) for block in layer]
        visits, after = backward(uses, self.needy)
        recompute = "none" if self.recipe.forward_only else self.recipe.recompute
        if recompute == "selective":
            visits = with_cores_recomputed(visits)
        elif recompute == "full" and section in (Section.DECODER, Section.MTP_LAYER):
            visits = with_layer_recomputed(visits, backward(uses, self.needy | STREAM)[0], stops_early=True)
        elif recompute == "full" and section is Section.VISION and after and _is_in_a_layer(layer[0]):
            visits = with_layer_recomputed(visits, visits, stops_early=False)
        return visits, after

    def _uses(self, block: Block, all_frozen: bool) -> list[Use]:
        lora, trains, uses = self.recipe.lora, not self.recipe.forward_only, []
        for op in block.ops:
            free = not (all_frozen or self.frozen.holds(block, op))
            uses.append(Use(op, trains and free and not lora, op))
            if lora and free and (adapter := lora.adapter(block, op)):
                down, up = adapter
                uses += [Use(down, trains, down), Use(up, trains, op)]
        return uses


def _is_in_a_layer(tower_block: Block) -> bool:
    return tower_block.ops[0].component not in (Component.VISION_EMBEDDING, Component.VISION_MERGER)
