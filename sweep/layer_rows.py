"""The rows of the `layers` table, and the way from their groups back to single layers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from flopslib.count import CostTable
from flopslib.errors import InputError
from sweep.columns import Labels, build_table, take
from sweep.formulas import layer_ranges
from sweep.schema import LAYERS

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]

COUNTED = ("forward_flops", "train_flops", "hardware_flops", "activations_moved")
ROWS_AT_ONCE = 200_000
_LAYERS = re.compile(r"\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*")


def coefficients(table: CostTable, column: str) -> Floats:
    """A statistics x rows matrix, so that `totals @ matrix` counts many batches at once."""
    matrix = np.array([[getattr(row, column)[key] for row in table.rows] for key in table.statistics], float)
    return matrix * np.nan if column == "forward_flops" and table.is_own_count else matrix


def layer_rows(table: CostTable, totals: Floats, workloads: Mapping[str, Any]) -> Iterator[pa.Table]:
    """The rows of some workloads of one cost table.

    `totals` has a row for each workload and a column for each of `table.statistics`. `workloads` holds the
    columns of `schema.WORKLOAD`, each as `Labels`, an array or one value.
    """
    rows, matrices = table.rows, {column: coefficients(table, column) for column in COUNTED}
    parameters = [np.nan if table.is_own_count else row.parameters for row in rows]
    step = max(1, ROWS_AT_ONCE // len(rows))
    for start in range(0, len(totals), step):
        chunk = totals[start : start + step]
        workload, place = np.divmod(np.arange(len(chunk) * len(rows)), len(rows))
        columns = {name: take(values, start + workload) for name, values in workloads.items()}
        columns |= {name: (chunk @ matrix).ravel() for name, matrix in matrices.items()}
        columns |= {
            "layers": Labels(place, [format_layers(row.layers) for row in rows]),
            "component": Labels(place, [str(row.component) for row in rows]),
            "count": np.array([row.count for row in rows])[place],
            "parameters": np.array(parameters, float)[place],
            "weights_moved": np.array([row.weights_moved for row in rows], float)[place],
        }
        yield build_table(LAYERS, len(place), columns)


def format_layers(indices: Sequence[int]) -> str | None:
    """(0, 1, 2, 5) as "0-2,5"."""
    return layer_ranges(indices, ",") or None


def parse_layers(text: str) -> list[int]:
    if not _LAYERS.fullmatch(text):
        raise InputError(f"{text!r:.80} is not a list of layers, such as 0-2,5.")
    bounds = (run.split("-") for run in text.split(","))
    return [index for run in bounds for index in range(int(run[0]), int(run[-1]) + 1)]


def expand_layers(layers: "pd.DataFrame") -> "pd.DataFrame":
    """Rows of `layers.parquet` with one row for each single layer. `layer` is null outside the decoder layers."""
    groups = layers["layers"].astype(object)
    indices = groups.map({text: parse_layers(text) for text in groups.dropna().unique()})
    single = layers.assign(layers=indices).explode("layers").rename(columns={"layers": "layer"})
    order = [column for column in ("workload_id", "layer") if column in single]
    single = single.astype({"layer": "Int64"}).drop(columns="count", errors="ignore")
    return single.sort_values(order, kind="stable", ignore_index=True)
