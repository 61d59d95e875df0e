"""A loaded model, and the calls that count a step of it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Unpack

from flopslib.architecture import Architecture
from flopslib.conventions import stages
from flopslib.conventions.switches import Subject
from flopslib.count import CostTable, Terms, tabulate, total_of
from flopslib.errors import InputError, about
from flopslib.lengths import sum_of_pieces, total_over, total_with
from flopslib.own_count import OwnCount
from flopslib.recipe import FULL_TRAINING, Recipe, RecipeKeywords
from flopslib.step import Step
from flopslib.walk import Site, walk
from flopslib.workload import Batch, PerDocument

MAX_PARAMETERS = 10**18
_MOST_COUNTERS = 256

Counting = Callable[[Iterable[int]], int]


class Model:
    """What `flopslib.load` returns. Only a model with its own count may lack an architecture."""

    def __init__(
        self,
        name: str,
        family: str,
        architecture: Architecture | None,
        own_count: OwnCount | None,
        published_parameters: float | None = None,
    ) -> None:
        self.name = name
        self.family = family
        self.architecture = architecture
        self.own_count = own_count
        self.published_parameters = published_parameters
        self._tables: dict[tuple[Recipe, bool, bool], CostTable] = {}
        self._counters: dict[tuple[object, ...], Counting] = {}
        self.parameters = self._parameters("parameters", FULL_TRAINING)
        self.active_parameters = self._parameters("active_parameters", FULL_TRAINING)
        if (self.parameters or 0) > MAX_PARAMETERS:
            raise InputError(f"It has {self.parameters:.1e} parameters; the limit is {MAX_PARAMETERS:.0e}.")

    def __repr__(self) -> str:
        return f"Model({self.name!r}, family={self.family!r}, parameters={self.parameters}, {self.flops_source})"

    @property
    def flops_source(self) -> str:
        """Who counts: "flopslib", or "own:" and the name of the model's function."""
        return f"own:{self.own_count.name}" if self.own_count else "flopslib"

    def trainable_parameters(self, recipe: Recipe = FULL_TRAINING) -> int | None:
        return self._parameters("trainable_parameters", recipe)

    def train_flops(
        self,
        seq_lens: Iterable[int],
        *,
        images: Iterable[Sequence[int]] | None = None,
        rows: int | None = None,
        pad_to: int | None = None,
        **recipe: Unpack[RecipeKeywords],
    ) -> int:
        """Forward and backward FLOPs of one batch: the same as `estimate(...).train_flops`, and quicker."""
        if images is None and rows is None and pad_to is None:
            return (self._counter_for(recipe) if recipe else self._full_training)(seq_lens)
        batch = Batch(seq_lens, images, rows, pad_to)
        return total_of(self.cost_table(batch, Recipe.read(recipe)).train_terms, batch)

    def counter(self, recipe: Recipe = FULL_TRAINING) -> Counting:
        """`train_flops` of text under one recipe, with all work done beforehand that the lengths do not change."""
        terms = self.cost_table(Batch([1]), recipe).train_terms
        if not all(per.pieces() or isinstance(per, PerDocument) for per in terms):
            return partial(_total_of_lengths, terms)
        pieces = sum_of_pieces((per.pieces(), flops) for per, flops in terms.items())
        functions = [(per.of, flops) for per, flops in terms.items() if isinstance(per, PerDocument)]
        return partial(total_with, pieces, functions) if functions else partial(total_over, pieces)

    @cached_property
    def _full_training(self) -> Counting:
        return self.counter()

    def _counter_for(self, keywords: RecipeKeywords) -> Counting:
        key = tuple([(name, tuple(value) if type(value) is list else value) for name, value in keywords.items()])
        try:
            return self._counters[key]
        except KeyError:
            counter = self.counter(Recipe.read(keywords))
            # An iterator of frozen parts is hashable, but never comes twice.
            return self._counters.setdefault(key, counter) if len(self._counters) < _MOST_COUNTERS else counter
        except TypeError:
            return self.counter(Recipe.read(keywords))

    def estimate(
        self,
        seq_lens: Iterable[int],
        *,
        images: Iterable[Sequence[int]] | None = None,
        rows: int | None = None,
        pad_to: int | None = None,
        **recipe: Unpack[RecipeKeywords],
    ) -> Step:
        """Count one step. `seq_lens` has a length for each document, image tokens included."""
        return Step(self, Batch(seq_lens, images, rows, pad_to), Recipe.read(recipe))

    def cost_table(self, batch: Batch, recipe: Recipe = FULL_TRAINING) -> CostTable:
        """The coefficients that apply to `batch`, and to any other that is alike in having images and padding."""
        if self.own_count:
            if recipe.forward_only:
                raise InputError(f"{self.name}: Its own count is of a training step, so forward_only cannot use it.")
            return self.own_count.table()
        self._check(batch)
        return self._counted(recipe, bool(batch.images), batch.padded is not batch)

    def sites(self, batch: Batch, recipe: Recipe = FULL_TRAINING) -> list[Site]:
        """Each operation that `batch` meets, with the passes that it runs."""
        self._check(batch)
        return self._walked(recipe, bool(batch.images))

    def _check(self, batch: Batch) -> None:
        if batch.images:
            with about(self.name):
                if not (self.architecture and self.architecture.vision):
                    raise InputError("It has no vision tower, so it cannot take images.")
                self.architecture.vision.check(batch)

    def _walked(self, recipe: Recipe, has_images: bool) -> list[Site]:
        with about(self.name):
            if self.architecture is None:
                raise InputError("Its model type is unknown, so there is only its own count, and no layers.")
            return list(walk(self.architecture, recipe, has_images))

    def _counted(self, recipe: Recipe, has_images: bool, padded: bool) -> CostTable:
        table = self._tables.get(key := (recipe, has_images, padded))
        if table is None:
            sites = self._walked(recipe, has_images)
            assert self.architecture
            *_, charges = stages(sites, Subject(self.architecture, recipe))
            table = self._tables[key] = tabulate(sites, charges, padded)
        return table

    def _parameters(self, column: str, recipe: Recipe) -> int | None:
        return self._counted(recipe, False, False).total(column) if self.architecture else None


def _total_of_lengths(terms: Terms, seq_lens: Iterable[int]) -> int:
    return total_of(terms, Batch(seq_lens))
