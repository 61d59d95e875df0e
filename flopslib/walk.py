"""The walk over a description that every pass shares. The backward rule lives here alone."""

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from flopslib.architecture import Architecture, Block, Layer
from flopslib.frozen import Frozen
from flopslib.mtp import mtp_head, mtp_merge
from flopslib.ops import INPUT, WEIGHT, AttentionCore, Component, Linear, Op, Product
from flopslib.recipe import Recipe


class Section(StrEnum):
    EMBEDDING = auto()
    VISION = auto()
    DECODER = auto()
    HEAD = auto()
    MTP_MERGE = auto()
    MTP_LAYER = auto()
    MTP_HEAD = auto()


class Passes(NamedTuple):
    """How often a step runs a product. Each pass costs as much as the forward one."""

    forward: int
    input_gradients: int
    weight_gradient: int
    recomputed: int = 0
    idle_gradients: int = 0
    """Input gradients that no weight needs, which run because checkpointing asks for one of every layer's input."""

    @property
    def needed(self) -> int:
        return self.forward + self.input_gradients + self.weight_gradient

    @property
    def executed(self) -> int:
        return sum(self)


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
    yield from text.through(Section.EMBEDDING, [architecture.embedding])
    if architecture.vision:
        vision = _Stream(recipe, frozen)
        sites = vision.through(Section.VISION, architecture.vision.units())
        yield from sites if has_images else (site._replace(products=()) for site in sites)
        text.needs_gradient |= has_images and vision.needs_gradient
    embedded = text.needs_gradient
    yield from text.through(Section.DECODER, architecture.layers)
    yield from text.through(Section.HEAD, [architecture.head])
    if depth := recipe.mtp_layers:
        text.needs_gradient |= embedded
        yield from text.through(Section.MTP_MERGE, [mtp_merge(architecture)] * depth)
        yield from text.through(Section.MTP_LAYER, [architecture.mtp_layer or architecture.layers[-1]] * depth)
        yield from text.through(Section.MTP_HEAD, [mtp_head(architecture)] * depth)


_Visit = tuple[Block, Op, bool, tuple[tuple[Product, Passes], ...]]
_CHECKPOINTED = (Section.VISION, Section.DECODER, Section.MTP_LAYER)
_AROUND_VISION_LAYERS = (Component.VISION_EMBEDDING, Component.VISION_MERGER)


class _Stream:
    """The tensor that passes from layer to layer, and whether it needs a gradient."""

    def __init__(self, recipe: Recipe, frozen: Frozen) -> None:
        self.recipe, self.frozen = recipe, frozen
        self.needs_gradient = False

    def through(self, section: Section, layers: Sequence[Layer]) -> list[Site]:
        # Hashing a layer is slow, and equal layers are nearly always one object.
        distinct: dict[Layer, int] = {}
        by_identity = {id(layer): layer for layer in layers}
        kinds = {key: len(by_identity) > 1 and distinct.setdefault(layer, key) for key, layer in by_identity.items()}
        frozen_layers = self.frozen.layers if section is Section.DECODER else ()
        groups: dict[tuple[int, bool, bool], tuple[list[_Visit], bool, list[int]]] = {}
        for index, layer in enumerate(layers):
            key = kinds[id(layer)], self.needs_gradient, index in frozen_layers
            if key not in groups:
                groups[key] = *self._visit(layer, section, index in frozen_layers), []
            _, self.needs_gradient, indices = groups[key]
            indices.append(index)
        sites = []
        for visits, _, indices in groups.values():
            decoder_layers = tuple(indices) if section is Section.DECODER else ()
            sites += [Site(section, decoder_layers, len(indices), *visit) for visit in visits]
        return sites

    def _visit(self, layer: Layer, section: Section, all_frozen: bool) -> tuple[list[_Visit], bool]:
        """Each operation with its passes, and whether the layer's output needs a gradient."""
        blocks = [(block, self._adapted(block, all_frozen)) for block in layer]
        visits, needs_gradient = _backward(blocks, self.needs_gradient)
        checkpointed = section in _CHECKPOINTED and layer[0].ops[0].component not in _AROUND_VISION_LAYERS
        if self.recipe.forward_only or self.recipe.recompute == "none" or not checkpointed:
            return visits, needs_gradient
        if self.recipe.recompute == "selective":
            return [_recomputed(visit, visit, _is_selected(visit)) for visit in visits], needs_gradient
        if section is Section.VISION and not needs_gradient:
            return visits, needs_gradient
        run, _ = _backward(blocks, True)
        # Recomputation stops at the last tensor that backward reads, which is the input of a closing linear map.
        last = visits[-1] if section is not Section.VISION and _closes(visits[-1][1]) else None
        return [_recomputed(*pair, pair[0] is not last) for pair in zip(visits, run, strict=True)], needs_gradient

    def _adapted(self, block: Block, all_frozen: bool) -> list[tuple[Op, bool, str]]:
        """Each operation, whether it is trained, and the tensor that its result goes to."""
        lora, trains, ops = self.recipe.lora, not self.recipe.forward_only, []
        for op in block.ops:
            free = not (all_frozen or self.frozen.holds(block, op))
            ops.append((op, trains and free and not lora, op.name))
            if lora and free and (adapter := lora.adapter(block, op)):
                ops += [(adapter[0], trains, adapter[0].name), (adapter[1], trains, op.name)]
        return ops


def _backward(
    blocks: list[tuple[Block, list[tuple[Op, bool, str]]]], needs_gradient: bool
) -> tuple[list[_Visit], bool]:
    """The backward rule: each operand that needs a gradient costs the forward product once more."""
    visits = []
    for block, ops in blocks:
        needy = {INPUT} if needs_gradient else set()
        for op, trainable, result in ops:
            learns = trainable and not op.detached and bool(op.parameters or op.weights_read)
            products = []
            for product in op.products():
                inputs = 0 if op.detached else sum([not needy.isdisjoint(sources) for sources in product.operands])
                products.append((product, Passes(1, inputs, int(learns and (WEIGHT,) in product.operands))))
            visits.append((block, op, trainable, tuple(products)))
            if learns or not (op.detached or needy.isdisjoint(op.reads)):
                needy.add(result)
        needs_gradient = bool(needy)
    return visits, needs_gradient


def _is_selected(visit: _Visit) -> bool:
    return isinstance(visit[1], AttentionCore) and any(passes.input_gradients for _, passes in visit[3])


def _closes(op: Op) -> bool:
    """Whether the result joins the stream as it is. An expert's is weighted first, and a gate's weights another."""
    return isinstance(op, Linear) and op.copies == 1 and op.outputs > 1


def _recomputed(needed: _Visit, run: _Visit, again: bool) -> _Visit:
    products = tuple(
        (product, passes._replace(recomputed=int(again), idle_gradients=other.needed - passes.needed))
        for (product, passes), (_, other) in zip(needed[3], run[3], strict=True)
    )
    return *needed[:3], products
