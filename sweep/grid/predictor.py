"""One prediction for a whole shard, because each call has a cost that thousands of models would multiply."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flopslib import Batch, Model, Recipe, prediction
from flopslib.prediction.nearby import distinct_points
from sweep.columns import Labels, take
from sweep.grid.plan import Indices
from sweep.layer_rows import Floats
from sweep.sections import Sequence


class ShardPredictor:
    def __init__(self, specs: Mapping[str, list[Any]], chosen: Mapping[str, Indices], size: NDArray[np.int64]) -> None:
        self.specs, self.chosen, self.size = specs, chosen, size
        self.searches = any(layout.is_open for layout in specs["parallel"])
        self.quick = self.searches and specs["search"] == ["quick"]
        self.works: list[Floats] = []
        self.neighbours: list[Indices] = []
        self.columns = 0
        self.column = np.full(len(size), -1)
        """Each point's column of the work; -1 for a point that failed."""

    def add(
        self,
        model: Model,
        recipe: Recipe,
        samples: list[Batch],
        made_by: list[Sequence],
        rows: Indices,
        sample: Indices,
    ) -> None:
        """The points `rows`, each with its `sample`. `made_by` has the samples' sequences, if others are like them."""
        places = {batch: place for place, batch in enumerate(samples)}
        pairs = [(place, place) for place in places.values()]
        for place, sequence in enumerate(made_by if self.quick else ()):
            shorter, longer = (places.setdefault(other.sample, len(places)) for other in sequence.round_neighbours)
            pairs[place] = shorter, longer
        self.works.append(prediction.work_of(model, recipe, list(places)))
        pairs += [(place, place) for place in range(len(pairs), len(places))]
        self.neighbours.append(self.columns + np.array(pairs).T)
        self.column[rows] = self.columns + sample
        self.columns += len(places)

    def predict(self) -> tuple[Indices, dict[str, Any]] | None:
        """The points that were added, and their predicted columns."""
        if not (rows := np.flatnonzero(self.column >= 0)).size:
            return None
        sections = ("hardware", "parallel", "precision", "stack")
        keys = [key[rows] for key in (self.column, *(self.chosen[section] for section in sections), self.size)]
        # Points that differ only in convention or budget share a search.
        first, which = distinct_points(*keys) if self.searches else (np.arange(len(rows)),) * 2
        hardware, layouts, precisions, stacks = (self.specs[section] for section in sections)
        points, profile = prediction.Points(*(key[first] for key in keys)), self.specs["calibration"][0]
        neighbours = np.hstack(self.neighbours) if self.quick else None
        found = prediction.predict(
            np.hstack(self.works), hardware, layouts, precisions, stacks, points, profile, neighbours
        )
        texts = {name: Labels(*column) for name, column in found.items() if isinstance(column, prediction.Text)}
        return rows, {name: take(column, which) for name, column in (found | texts).items()}
