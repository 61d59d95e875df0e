"""From points of a plan to rows of the two tables, by array arithmetic."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from flopslib import Batch, Model, Recipe, prediction
from flopslib.count import CostTable
from flopslib.hardware import utilisation
from sweep.columns import Columns, Labels, build_table, take
from sweep.grid.options import WORKLOAD_SECTIONS
from sweep.grid.plan import Indices, Plan
from sweep.grid.predictor import ShardPredictor
from sweep.layer_rows import Floats, coefficients, layer_rows
from sweep.schema import FAILED, OK, POINTS, PREDICTED, TIMES, WORKLOAD


def groups(*keys: NDArray[Any]) -> list[Indices]:
    """The positions that agree in all `keys`."""
    order = np.lexsort(keys)
    return np.split(order, 1 + np.flatnonzero(np.any([np.diff(key[order]) for key in keys], axis=0)))


class Shard:
    """Consecutive points, numbered from `first_point`. `introduces` says which of them write their layer rows."""

    def __init__(self, plan: Plan, points: range, first_point: int, introduces: NDArray[np.bool_]) -> None:
        self.specs = {section: plan.specs(section) for section in plan.sections}
        self.chosen = {section: plan.chosen(section, points) for section in plan.sections}
        self.introduces = introduces
        self.given: dict[str, Any] = {"point": first_point + np.arange(len(points)), "mfu_source": PREDICTED}
        for section, table in plan.sections.items():
            self.given |= table.columns(self.chosen[section])
        hashes = np.sum([plan.sections[name].hashes[self.chosen[name]] for name in WORKLOAD_SECTIONS], axis=0)
        self.given["workload_id"] = (hashes >> np.uint64(1)).astype(np.int64)
        self.found = Columns(len(points))
        self.layers: list[Iterator[pa.Table]] = []
        self.predictor = ShardPredictor(self.specs, self.chosen, self.given["global_batch"])

    def tables(self) -> tuple[pa.Table, Iterator[pa.Table]]:
        for rows in groups(self.chosen["task"], self.chosen["model"]):
            self._evaluate_or_mark(rows)
        if predicted := self.predictor.predict():
            self.found.put(*predicted)
        columns = self.given | self.found.values
        return build_table(POINTS, self.found.rows, columns | self._derived(columns)), chain(*self.layers)

    def _evaluate_or_mark(self, rows: Indices) -> None:
        try:
            self._evaluate(rows)
        except Exception as error:  # A model's own code may raise anything, and the other points still count.
            workloads = groups(self.given["workload_id"][rows])
            if len(workloads) == 1:
                self.found.put(rows, {"status": FAILED, "reason": str(error) or type(error).__name__})
                return
            for half in (workloads[: len(workloads) // 2], workloads[len(workloads) // 2 :]):
                self._evaluate_or_mark(rows[np.concatenate(half)])

    def _evaluate(self, rows: Indices) -> None:
        """Points of one model and task. Nothing is kept unless all of them succeed."""
        chosen = {section: indices[rows] for section, indices in self.chosen.items()}
        model: Model = self.specs["model"][chosen["model"][0]].model
        recipe: Recipe = self.specs["task"][chosen["task"][0]]
        size = self.given["global_batch"][rows]
        used, sample = np.unique(chosen["sequence"], return_inverse=True)
        sequences = [self.specs["sequence"][place] for place in used]
        samples = [sequence.sample for sequence in sequences]
        if model.own_count:
            # Nothing says that an own count is linear, so it sees each whole step.
            steps, sample = np.unique(np.stack([sample, size], axis=1), axis=0, return_inverse=True)
            samples, sequences = [sequences[place].batch(count) for place, count in steps.tolist()], []
        copies = size / np.array([batch.rows for batch in samples])[sample]
        results: list[tuple[Indices, dict[str, Any]]] = [
            (rows, {"tokens": copies * np.array([batch.tokens for batch in samples], float)[sample]}),
            (rows, {"trainable_parameters": model.trainable_parameters(recipe)}),
        ]
        layers = []
        kind = np.array([2 * bool(batch.images) + (batch.padded is not batch) for batch in samples])[sample]
        for alike in groups(kind, chosen["convention"]):
            first, convention = samples[sample[alike[0]]], self.specs["convention"][chosen["convention"][alike[0]]]
            exact, table = (
                model.cost_table(first, recipe),
                model.cost_table(first, replace(recipe, convention=convention)),
            )
            totals = exact_totals = self._step_totals(table, samples, sample[alike], copies[alike])
            if table is not exact:
                exact_totals = self._step_totals(exact, samples, sample[alike], copies[alike])
            flops = {column: _sum(table, column, totals) for column in ("forward_flops", "train_flops")}
            results.append((rows[alike], flops | {"exact_flops": _sum(exact, "train_flops", exact_totals)}))
            new = self.introduces[rows[alike]]
            workloads = {name: take(self.given[name], rows[alike][new]) for name in WORKLOAD}
            layers.append(layer_rows(table, totals[new], workloads))
        self.predictor.add(model, recipe, samples, sequences, rows, sample)
        self.layers += layers
        for part, columns in results:
            self.found.put(part, columns)

    def _step_totals(self, table: CostTable, samples: list[Batch], sample: Indices, copies: Floats) -> Floats:
        used, place = np.unique(sample, return_inverse=True)
        batches = [samples[number] for number in used]
        totals = np.array([list(map(statistic.total, batches)) for statistic in table.statistics], float)
        return np.asarray(totals.T[place] * copies[:, None])

    def _derived(self, columns: Mapping[str, Any]) -> dict[str, Any]:
        status: Labels = columns["status"]
        ok = np.array([text == OK for text in status.texts])[status.codes]
        missing = np.full(len(ok), np.nan)
        times = {name: np.where(ok, columns.get(name, missing), np.nan) for name in TIMES}
        seconds = times["step_time_s"]
        devices, flops, run, tokens = (
            columns.get(name, missing) for name in ("devices", "train_flops", "hardware_flops", "tokens")
        )
        hardware, precisions = self.specs["hardware"], self.specs["precision"]
        pairs, pair = np.unique(
            self.chosen["hardware"] * len(precisions) + self.chosen["precision"], return_inverse=True
        )
        peak = np.array([hardware[n // len(precisions)].peak_tflops(precisions[n % len(precisions)]) for n in pairs])[
            pair
        ]
        bf16_peak = np.array([device.per_device("bf16_tflops") for device in hardware], float)[self.chosen["hardware"]]
        is_open = np.array([layout.is_open for layout in self.specs["parallel"]], int)
        rate = tokens / seconds / devices
        return {
            **times,
            **prediction.budget(columns["token_budget"], rate, devices, columns["price_per_device_hour"]),
            "search": Labels(is_open[self.chosen["parallel"]], [None, *self.specs["search"]]),
            "peak_tflops": peak,
            "tokens_per_s_per_device": rate,
            "mfu": utilisation(flops, seconds, devices, peak),
            "mfu_bf16": utilisation(flops, seconds, devices, bf16_peak),
            "hfu": utilisation(run, seconds, devices, peak),
        }


def _sum(table: CostTable, column: str, totals: Floats) -> Floats:
    return np.asarray(totals @ (coefficients(table, column) @ [row.count for row in table.rows]))
