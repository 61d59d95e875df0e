"""The backward rule, which lives here alone: each operand that needs a gradient costs the forward product once more."""

from typing import NamedTuple

from flopslib.architecture import Block
from flopslib.ops import INPUT, WEIGHT, AttentionCore, Linear, Op, Product

Needy = frozenset[str]
"""The tensors between layers that need a gradient: `INPUT` for the stream, and those that an operation carries."""
STREAM: Needy = frozenset({INPUT})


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


class Use(NamedTuple):
    """An operation as a recipe runs it."""

    op: Op
    trainable: bool
    target: Op
    """The operation whose output its result is, or is added to."""


class Visit(NamedTuple):
    block: Block
    op: Op
    trainable: bool
    products: tuple[tuple[Product, Passes], ...]


def backward(layer: list[tuple[Block, list[Use]]], between: Needy) -> tuple[list[Visit], Needy]:
    """The passes of each operation of a layer, and what needs a gradient after the layer."""
    visits = []
    for block, uses in layer:
        needy, reached = set(between), False
        for op, trainable, target in uses:
            learns = trainable and not op.detached and bool(op.parameters or op.weights_read)
            products = []
            for product in op.products():
                inputs = 0 if op.detached else sum([not needy.isdisjoint(sources) for sources in product.operands])
                products.append((product, Passes(1, inputs, int(learns and (WEIGHT,) in product.operands))))
            visits.append(Visit(block, op, trainable, tuple(products)))
            if learns or not (op.detached or needy.isdisjoint(op.reads)):
                needy.add(target.name)
                reached = reached or not target.carried
            if target.carried:
                between = between | {target.carried} if target.name in needy else between - {target.carried}
        # A carried tensor reaches the stream only through what reads it, so a block that ends in one runs beside it.
        if reached and not uses[-1].target.carried:
            between |= STREAM
    return visits, between


def with_cores_recomputed(visits: list[Visit]) -> list[Visit]:
    def is_selected(visit: Visit) -> bool:
        return isinstance(visit.op, AttentionCore) and any(passes.input_gradients for _, passes in visit.products)

    return [_recomputed(visit, visit, is_selected(visit)) for visit in visits]


def with_layer_recomputed(needed: list[Visit], run: list[Visit], stops_early: bool) -> list[Visit]:
    """`run` is the same layer when its input needs a gradient, as it does under checkpointing."""
    # Recomputation stops at the last tensor that backward reads: the input of a map whose result joins the stream as
    # it is. An expert's result is weighted first, and a gate's weights another.
    last = needed[-1].op
    spared = needed[-1] if stops_early and isinstance(last, Linear) and last.copies == 1 < last.outputs else None
    return [_recomputed(visit, other, visit is not spared) for visit, other in zip(needed, run, strict=True)]


def _recomputed(needed: Visit, run: Visit, again: bool) -> Visit:
    products = tuple(
        (product, passes._replace(recomputed=int(again), idle_gradients=other.needed - passes.needed))
        for (product, passes), (_, other) in zip(needed.products, run.products, strict=True)
    )
    return needed._replace(products=products)
