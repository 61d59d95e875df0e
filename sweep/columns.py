"""Arrow tables from arrays and constants, without a Python object for each cell."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


class Labels(NamedTuple):
    """A text column: for each row, an index into `texts`."""

    codes: NDArray[np.integer[Any]]
    texts: Sequence[str | None]


def take(values: Any, rows: NDArray[np.intp]) -> Any:
    """Some rows of a column."""
    if isinstance(values, Labels):
        if len(rows) >= len(values.texts):
            return Labels(values.codes[rows], values.texts)
        used, codes = np.unique(values.codes[rows], return_inverse=True)
        return Labels(codes, [values.texts[code] for code in used])
    return values[rows] if isinstance(values, np.ndarray) else values


class Columns:
    """Columns that are filled in a few rows at a time. The other rows are null."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.values: dict[str, Any] = {}

    def put(self, rows: NDArray[np.intp], columns: Mapping[str, Any]) -> None:
        for name, values in columns.items():
            is_text = isinstance(values, str | tuple)
            if name not in self.values:
                self.values[name] = (
                    Labels(np.zeros(self.rows, np.int32), [None]) if is_text else np.full(self.rows, np.nan)
                )
            column = self.values[name]
            if is_text:
                codes, texts = (0, [values]) if isinstance(values, str) else values
                column.codes[rows] = np.add(codes, len(column.texts), dtype=np.int32)
                column.texts.extend(texts)
            else:
                column[rows] = values


def build_table(schema: pa.Schema, rows: int, columns: Mapping[str, Any]) -> pa.Table:
    """A table of `schema`. A column is `Labels`, an array or one value; NaN, None and absent ones are null."""
    assert set(columns) <= set(schema.names), set(columns) - set(schema.names)
    arrays = [_array(columns.get(field.name), field.type, rows) for field in schema]
    return pa.Table.from_arrays(arrays, names=schema.names)


def _array(values: Any, kind: pa.DataType, rows: int) -> pa.Array:
    if kind == pa.string():
        codes, texts = values if isinstance(values, tuple) else (np.zeros(rows, np.int32), [values])
        # Arrow wants each text once and nulls in the indices.
        places = {text: place for place, text in enumerate(dict.fromkeys(filter(None, texts)))}
        indices = np.array([places.get(text, -1) for text in texts], np.int32)[codes]
        data = [text.encode(errors="replace") for text in places]
        offsets = np.cumsum([0, *map(len, data)], dtype=np.int32)
        dictionary = pa.StringArray.from_buffers(len(data), pa.py_buffer(offsets), pa.py_buffer(b"".join(data)))
        return pa.DictionaryArray.from_arrays(_numbers(pa.int32(), indices, indices >= 0), dictionary)
    if values is None:
        return pa.nulls(rows, kind)
    numbers = np.broadcast_to(np.asarray(values, float if kind == pa.float64() else None), rows)
    known = ~np.isnan(numbers)
    return _numbers(kind, np.where(known, numbers, 0).astype(str(kind), copy=False), known)


def _numbers(kind: pa.DataType, values: NDArray[Any], known: NDArray[np.bool_]) -> pa.Array:
    # `pa.array` would import pandas, which takes a quarter of a small sweep's time.
    validity = np.packbits(known, bitorder="little")
    return pa.Array.from_buffers(kind, len(values), [pa.py_buffer(validity), pa.py_buffer(values)])
