"""Pairing the rows of two runs by what they are about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from sweep.store import Run, TableName

EDITABLE = ("model", "hardware")


@dataclass(frozen=True)
class Pairing:
    runs: tuple[Run, Run]
    """The baseline, then the run."""
    edited: dict[str, set[str]]
    """Models and devices that each run has in one form. They match by name, so that an edit shows as a change."""

    @classmethod
    def of(cls, baseline: Run, run: Run) -> "Pairing":
        edited = {}
        for what in EDITABLE:
            old, new = _forms(baseline, what), _forms(run, what)
            edited[what] = {n for n in old if len(old[n]) == len(new[n]) == 1 and old[n] != new[n]}
        return cls((baseline, run), edited)

    def unequal(self, table: TableName, key: Sequence[str], values: Sequence[str]) -> list[pd.DataFrame]:
        """From each run, all rows of the keys whose rows are not identical in both, with a hash as `key`.

        Hashes find them first, so memory follows the size of the difference and not of the runs.
        """
        sums = []
        for sign, run in zip((1, -1), self.runs, strict=True):
            for rows in self._keyed(run, table, key, values):
                content = sign * hash_pandas_object(rows[list(values)], index=False).astype("int64")
                sums.append(content.groupby(rows["key"], sort=False).sum())
        balance = pd.concat(sums).groupby(level=0, sort=False).sum() if sums else pd.Series()
        keys = balance.index[balance != 0]
        return [self._rows_of(keys, run, table, key, values) for run in self.runs]

    def _rows_of(
        self, keys: pd.Index, run: Run, table: TableName, key: Sequence[str], values: Sequence[str]
    ) -> pd.DataFrame:
        parts = self._keyed(run, table, key, values) if len(keys) else ()
        found = [rows[keys.get_indexer(pd.Index(rows["key"])) >= 0] for rows in parts]
        rows = pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=[*key, *values, "key"])
        return rows.astype(dict.fromkeys(rows.select_dtypes("category"), object) | {"key": np.int64})

    def _keyed(self, run: Run, table: TableName, key: Sequence[str], values: Sequence[str]) -> Iterator[pd.DataFrame]:
        for batch in run.batches(table, [*key, *values]):
            rows = batch.to_pandas()
            # A column of whole numbers turns to floats in a part that has a null, and would hash differently.
            rows = rows.astype(dict.fromkeys(rows.select_dtypes("integer"), float))
            identity = rows[list(key)].copy()
            for what, names in self.edited.items():
                if names and what in key:
                    identity[f"{what}_edits"] = rows[f"{what}_edits"].mask(rows[what].isin(names))
            yield rows.assign(key=hash_pandas_object(identity, index=False).astype("int64"))


def _forms(run: Run, what: str) -> dict[str, set[str]]:
    forms = defaultdict(set)
    for batch in run.batches("points", [what, f"{what}_edits"]):
        for name, edits in batch.to_pandas().drop_duplicates().itertuples(index=False):
            forms[name].add(edits if isinstance(edits, str) else "")
    return forms
