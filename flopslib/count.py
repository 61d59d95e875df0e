"""The counting pass: from a description to a table of coefficients. The backward rule lives here alone."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from flopslib.architecture import Architecture, Layer
from flopslib.lora import LoRA
from flopslib.ops import INPUT, WEIGHT, Component, Op
from flopslib.workload import Statistic

FLOPS_PER_MAC = 2

Terms = Counter[Statistic]
"""A quantity that is linear in a batch's statistics: one coefficient for each."""


def evaluate(terms: Terms, totals: Mapping[Statistic, int]) -> int:
    return sum(coefficient * totals[statistic] for statistic, coefficient in terms.items())


@dataclass
class Row:
    """What one component costs in one layer of a group of identical layers."""

    layers: tuple[int, ...]
    """Decoder layer indices; empty outside the decoder."""
    component: Component
    parameters: int = 0
    active_parameters: int = 0
    trainable_parameters: int = 0
    forward_flops: Terms = field(default_factory=Counter)
    train_flops: Terms = field(default_factory=Counter)
    hardware_flops: Terms = field(default_factory=Counter)
    activations_moved: Terms = field(default_factory=Counter)
    weights_moved: int = 0
    """Elements for each micro batch."""

    @property
    def count(self) -> int:
        return len(self.layers) or 1


@dataclass(frozen=True)
class CostTable:
    rows: tuple[Row, ...]

    @cached_property
    def statistics(self) -> tuple[Statistic, ...]:
        terms = (terms for row in self.rows for terms in (row.train_flops, row.hardware_flops, row.activations_moved))
        return tuple(dict.fromkeys(statistic for quantity in terms for statistic in quantity))

    @cached_property
    def train_terms(self) -> tuple[tuple[Statistic, int], ...]:
        """The whole model's training FLOPs, folded so that a call in a training loop is one short dot product."""
        terms: Terms = Counter()
        for row in self.rows:
            terms.update({statistic: row.count * flops for statistic, flops in row.train_flops.items()})
        return tuple((+terms).items())

    def total(self, parameter_column: str) -> int:
        return sum(row.count * getattr(row, parameter_column) for row in self.rows)


def count(architecture: Architecture, lora: LoRA | None, has_images: bool) -> CostTable:
    if lora:
        lora.check(architecture)
    outside = _Tally(lora)
    needs_gradient = outside.add_layer(architecture.embedding, False)
    if architecture.vision:
        needs_gradient |= outside.add_layer(architecture.vision.blocks, False, runs=has_images) and has_images

    # Layers are alike when they have the same blocks and the same need for an input gradient.
    groups: dict[tuple[Layer, bool], tuple[_Tally, bool, list[int]]] = {}
    for index, layer in enumerate(architecture.layers):
        if (group := groups.get((layer, needs_gradient))) is None:
            tally = _Tally(lora)
            group = groups[layer, needs_gradient] = tally, tally.add_layer(layer, needs_gradient), []
        _, needs_gradient, indices = group
        indices.append(index)

    before = len(outside.rows)
    outside.add_layer(architecture.head, needs_gradient)
    inside = [row for tally, _, indices in groups.values() for row in tally.placed(tuple(indices))]
    rest = outside.placed(())
    return CostTable((*rest[:before], *inside, *rest[before:]))


class _Tally:
    """Adds up operations by component, while following which tensors need a gradient."""

    def __init__(self, lora: LoRA | None) -> None:
        self.lora = lora
        self.rows: dict[Component, Row] = {}

    def placed(self, layers: tuple[int, ...]) -> list[Row]:
        for row in self.rows.values():
            row.layers = layers
        return list(self.rows.values())

    def add_layer(self, layer: Layer, needs_gradient: bool, runs: bool = True) -> bool:
        """Return whether the layer's output needs a gradient. A layer that does not run still has parameters."""
        for block in layer:
            needy = {INPUT} if needs_gradient else set()
            for op in block.ops:
                self._add_op(op, needy, trainable=self.lora is None, runs=runs)
                for factor in self.lora.adapter(block, op) if self.lora else ():
                    self._add_op(factor, needy, trainable=True, runs=runs)
                    needy.add(op.name)
            needs_gradient = bool(needy)
        return needs_gradient

    def _row(self, component: Component) -> Row:
        if component not in self.rows:
            self.rows[component] = Row((), component)
        return self.rows[component]

    def _add_op(self, op: Op, needy: set[str], trainable: bool, runs: bool) -> None:
        row = self._row(op.component)
        row.parameters += op.parameters
        row.active_parameters += op.active_parameters
        row.trainable_parameters += op.parameters * trainable
        differentiated = needy | {WEIGHT} if trainable and (op.parameters or op.weights_read) else needy

        for product in op.products() if runs else ():
            # The backward rule: each operand that needs a gradient costs the forward product once more.
            times = 1 + sum(not differentiated.isdisjoint(sources) for sources in product.operands)
            flops, row = FLOPS_PER_MAC * product.macs, self._row(product.component or op.component)
            if product.needed:
                row.forward_flops[product.per] += flops
                row.train_flops[product.per] += times * flops
            if product.executed:
                row.hardware_flops[product.per] += times * flops
                row.activations_moved[product.moved_per or product.per] += times * product.moved
                row.weights_moved += times * op.weights_read

        if not differentiated.isdisjoint((*op.reads, WEIGHT)):
            needy.add(op.name)
