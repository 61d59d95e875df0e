"""Pairing the rows of two runs by what they are about. Hashes find the differences, and only those are read again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.util import hash_pandas_object

from sweep.store import Run, TableName

Edited = Mapping[str, set[str]]


def edited_names(baseline: Run, run: Run) -> Edited:
    """Models and devices that each run has in one form. They match by name, so that an edit shows as a change."""
    edited = {}
    for what in ("model", "hardware"):
        old, new = _forms(baseline, what), _forms(run, what)
        edited[what] = {name for name in old if len(old[name]) == len(new[name]) == 1 and old[name] != new[name]}
    return edited


class Keyed:
    """A run's table, with a hash of what each row is about as its key. Several rows may share one."""

    def __init__(self, run: Run, table: TableName, key: Sequence[str], values: Sequence[str], edited: Edited) -> None:
        self._run, self._table, self._key, self._values = run, table, list(key), list(values)
        self._keys: list[NDArray[np.int64]] = []
        contents = [pd.DataFrame(columns=["key", "content", "batch"], dtype=np.int64)]
        for number, batch in enumerate(run.batches(table, [*key, *values])):
            rows = _frame(batch)
            for what, names in edited.items():
                if names and what in key:
                    rows[f"{what}_edits"] = rows[f"{what}_edits"].mask(rows[what].isin(names))
            self._keys.append(_hashes(rows[self._key]))
            content = pd.Series(_hashes(rows[self._values])).groupby(self._keys[-1], sort=False).sum()
            contents.append(pd.DataFrame({"key": content.index, "content": content.to_numpy(), "batch": number}))
        self.summary = pd.concat(contents).groupby("key", sort=False).agg({"content": "sum", "batch": "max"})
        """For each key, a hash of all its rows, and the batch that holds the last of them."""

    def _rows(self, keys: pd.Index, columns: list[str]) -> Iterator[pd.DataFrame]:
        """The rows of these keys, batch by batch."""
        batches = self._run.batches(self._table, columns)
        for batch, found in zip(batches, self._keys, strict=True) if len(keys) else ():
            at = np.flatnonzero(keys.get_indexer(pd.Index(found)) >= 0)
            rows = _frame(batch.take(at)).assign(key=found[at])
            yield rows.astype(dict.fromkeys(rows.select_dtypes("category"), object))

    def missing_from(self, other: "Keyed") -> Iterator[pd.DataFrame]:
        return self._rows(self.summary.index.difference(other.summary.index, sort=False), self._key)

    def changed_in(self, other: "Keyed") -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """From both, the rows of the keys that they share and do not agree on, in pieces that hold whole keys.

        A row waits only until the rest of its key has been read, so runs in the same order need little memory.
        """
        both = self.summary.join(other.summary.add_suffix("_other"), how="inner")
        due = both.loc[both["content"] != both["content_other"], ["batch", "batch_other"]].max(axis=1)
        waiting: tuple[dict[object, list[pd.DataFrame]], ...] = defaultdict(list), defaultdict(list)
        sides = (side._rows(due.index, self._key + self._values) for side in (self, other))
        for number, batches in enumerate(zip_longest(*sides)):
            for rows, pieces in zip(batches, waiting, strict=True):
                for batch, piece in () if rows is None else rows.groupby(rows["key"].map(due)):
                    pieces[batch].append(piece)
            if number in waiting[0]:
                old, new = (pd.concat(pieces.pop(number), ignore_index=True) for pieces in waiting)
                yield old, new


def _frame(batch: pa.Table) -> pd.DataFrame:
    rows: pd.DataFrame = batch.to_pandas()
    # A column of whole numbers turns to floats in a part that has a null, and would hash differently.
    return rows.astype(dict.fromkeys(rows.select_dtypes("integer"), float))


def _hashes(rows: pd.DataFrame) -> NDArray[np.int64]:
    return hash_pandas_object(rows, index=False).to_numpy().view(np.int64)


def _forms(run: Run, what: str) -> dict[str, set[str]]:
    forms = defaultdict(set)
    for batch in run.batches("points", [what, f"{what}_edits"]):
        for name, edits in batch.to_pandas().drop_duplicates().itertuples(index=False):
            forms[name].add(edits if isinstance(edits, str) else "")
    return forms
