"""Stored tables as numpy columns, a part at a time, with text as codes that hold across parts and runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sweep.store import Run, TableName

Array = NDArray[Any]
Rows = dict[str, Array]
"""Columns of one length: float64 with NaN for a missing number, or the codes of a `Reader`."""


class Reader:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self._codes: dict[str, dict[str, int]] = defaultdict(lambda: {"": 0})

    def code(self, column: str, text: str) -> int:
        codes = self._codes[column]
        return codes.setdefault(text, len(codes))

    def texts(self, column: str) -> list[str]:
        """What each code of a text column stands for. Missing text is empty, and a column of numbers has none."""
        return list(self._codes.get(column, ()))

    def rename(self, column: str, texts: Sequence[str]) -> None:
        """Give the codes other texts, all distinct. No part may be read after this."""
        self._codes[column] = {text: code for code, text in enumerate(texts)}

    def matches(self, rows: Rows, column: str, text: str) -> Array:
        return np.asarray(rows[column] == self.code(column, text))

    def parts(self, table: TableName, columns: Sequence[str]) -> Iterator[Rows]:
        """The table of each run in turn, with the run's index as the column `run`."""
        for index, run in enumerate(self.runs):
            for part in run.batches(table, list(columns)):
                for batch in part.to_batches():
                    if batch.num_rows:
                        rows = {name: self._column(name, batch.column(name)) for name in columns}
                        yield rows | {"run": np.full(batch.num_rows, index)}

    def records(self, rows: Rows, at: Array) -> list[dict[str, Any]]:
        """A few rows as plain values."""
        columns = {name: values[at].tolist() for name, values in rows.items()}
        for name in columns.keys() & self._codes.keys():
            texts = self.texts(name)
            columns[name] = [texts[code] for code in columns[name]]
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    def _column(self, name: str, array: pa.Array) -> Array:
        if pa.types.is_dictionary(array.type):
            codes = [self.code(name, text or "") for text in array.dictionary.to_pylist()]
            return np.array([*codes, self.code(name, "")], np.int32)[_values(array.indices, np.int32, -1)]
        if pa.types.is_floating(array.type):
            return _values(array, np.float64, np.nan)
        # An id is a hash, with more digits than a float holds.
        return _values(array, np.int64, 0) if name == "workload_id" else _values(array, np.int64, np.nan).astype(float)


def _values(array: pa.Array, dtype: type, missing: float) -> Array:
    # Array.to_numpy imports pandas, which takes longer than a small report.
    validity, data = array.buffers()
    span = slice(array.offset, array.offset + len(array))
    values: Array = np.frombuffer(data, dtype, span.stop)[span]
    if not array.null_count:
        return values
    return np.where(np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[span], values, missing)


def take(rows: Rows, at: Array) -> Rows:
    at = np.flatnonzero(at) if at.dtype == bool else at
    return {name: values[at] for name, values in rows.items()}


def join(parts: Sequence[Rows]) -> Rows:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def group(*columns: Array) -> Array:
    """A number for each distinct combination of values, counted from 0 in their sorted order."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = column if column.dtype.kind == "i" else np.unique(column, return_inverse=True)[1]
        key = key * (int(codes.max(initial=0)) + 1) + codes
        # Counting is quicker than sorting while the keys are few.
        if key.max(initial=0) > 4 * len(key):
            key = np.unique(key, return_inverse=True)[1]
    return np.asarray((np.cumsum(np.bincount(key) > 0) - 1)[key])


def firsts(key: Array) -> Array:
    """Where each distinct key first occurs, in order of position."""
    return np.sort(np.unique(key, return_index=True)[1])


def spread(values: Array, most: int) -> Array:
    """At most `most` of the values, evenly spaced by position, with both ends."""
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).round().astype(int)]
