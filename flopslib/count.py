"""The counting pass: from the walk over a description to a table of coefficients."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from flopslib.ops import Component
from flopslib.walk import MTP_SECTIONS, Site
from flopslib.workload import Batch, Statistic, WithPadding

FLOPS_PER_MAC = 2
_MTP_ROWS = {section: Component(section) for section in MTP_SECTIONS}

Terms = Counter[Statistic]
"""A quantity that is linear in a batch's statistics: one coefficient for each."""


def evaluate(terms: Terms, totals: Mapping[Statistic, float]) -> int:
    return sum(round(coefficient * totals[statistic]) for statistic, coefficient in terms.items())


def total_of(terms: Terms, batch: Batch) -> int:
    return sum(round(coefficient * statistic.total(batch)) for statistic, coefficient in terms.items())


class Charge(NamedTuple):
    """Model FLOPs at one of a site's places: forward, `flops` for each unit of `per`, and that `passes` times."""

    site: Site
    product: int
    """Which of the site's products it is for."""
    flops: int
    per: Statistic
    passes: int
    forward: bool = True
    """False if only backward runs it."""


def charges(sites: Iterable[Site]) -> Iterator[Charge]:
    """What the model needs: the exact count."""
    for site in sites:
        for index, (product, passes) in enumerate(site.products):
            if product.needed:
                yield Charge(site, index, FLOPS_PER_MAC * product.macs, product.per, passes.needed)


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

    @property
    def is_own_count(self) -> bool:
        return self.rows[0].component is Component.OWN_COUNT

    @cached_property
    def train_terms(self) -> Terms:
        return self.folded("train_flops")

    def folded(self, flops_column: str) -> Terms:
        """A column of FLOPs for the whole model."""
        terms: Terms = Counter()
        for row in self.rows:
            for statistic, flops in getattr(row, flops_column).items():
                terms[statistic] += row.count * flops
        return terms

    def total(self, parameter_column: str) -> int:
        return sum(row.count * getattr(row, parameter_column) for row in self.rows)


def tabulate(sites: Iterable[Site], model_flops: Iterable[Charge], padded: bool = False) -> CostTable:
    """Parameters and hardware FLOPs come from the sites, whichever convention made the charges."""
    rows: dict[tuple[int | None, Component], Row] = {}

    def row_of(site: Site, component: Component | None = None) -> tuple[Row, int]:
        """The site's row, and how many of its places that row holds."""
        component = _MTP_ROWS.get(site.section) or component or site.op.component
        key = site.layers[0] if site.layers else None, component
        if key not in rows:
            rows[key] = Row(site.layers, component)
        return rows[key], 1 if site.layers else site.repeats

    def as_run(statistic: Statistic) -> Statistic:
        return WithPadding(statistic) if padded else statistic

    for site in sites:
        row, places = row_of(site)
        if parameters := places * site.op.parameters:
            row.parameters += parameters
            row.active_parameters += places * site.op.active_parameters
            row.trainable_parameters += parameters * site.trainable
        for product, passes in site.products:
            if product.executed:
                own, times = row_of(site, product.component)[0] if product.component else row, places * passes.executed
                own.hardware_flops[as_run(product.per)] += times * FLOPS_PER_MAC * product.macs
                own.activations_moved[as_run(product.moved_per or product.per)] += times * product.moved
                own.weights_moved += times * site.op.weights_read
    for site, _, flops, per, times, forward in model_flops:
        if flops:
            row, places = row_of(site)
            row.forward_flops[per] += places * flops * forward
            row.train_flops[per] += places * flops * times
    return CostTable(tuple(rows.values()))
