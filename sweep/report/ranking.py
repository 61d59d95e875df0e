"""The points worth ranking, found part by part."""

import numpy as np

from sweep.report.rows import Array, Rows, firsts, group, join, take

MEASURES = {"mfu": -1, "tokens_per_s_per_device": -1, "cost": 1}
"""What set-ups are ranked by, and the sign that sorts the best first."""
MOST_RANKED = 5_000
BEST_OVERALL = 200


class Leaders:
    """Every point while they are few; then, by each measure, the best overall and of each model on each device."""

    def __init__(self) -> None:
        self.rows: Rows = {}
        self.seen = 0

    def add(self, part: Rows, eligible: Array) -> None:
        at = np.flatnonzero(eligible)
        self.seen += len(at)
        if self.seen > MOST_RANKED:
            at = at[_leading({name: part[name][at] for name in ("model", "hardware", *MEASURES)})]
        self.rows = join([self.rows, take(part, at)]) if self.rows else take(part, at)
        if self.seen > MOST_RANKED:
            self.rows = take(self.rows, _leading(self.rows))


def ranked(rows: Rows, at: Array, measure: str) -> Array:
    """Those of the rows `at` that have the measure, best first."""
    at = at[np.isfinite(rows[measure][at])]
    return at[np.argsort(MEASURES[measure] * rows[measure][at], kind="stable")]


def _leading(rows: Rows) -> Array:
    if not len(rows["model"]):
        return np.zeros(0, int)
    model, hardware = rows["model"], rows["hardware"]
    pair = group(model, hardware)
    overall, by_name, by_pair = [], [], []
    for measure, sign in MEASURES.items():
        badness = sign * rows[measure]
        best = np.full(pair.max() + 1, np.inf)
        np.fmin.at(best, pair, badness)
        winners = ranked(rows, np.flatnonzero(badness == best[pair]), measure)
        by_pair.append(winners := winners[firsts(pair[winners])])
        by_name += [winners[firsts(name[winners])] for name in (hardware, model)]
        top = np.argpartition(badness, min(BEST_OVERALL, len(pair) - 1))[:BEST_OVERALL]
        overall.append(ranked(rows, top, measure))
    by_need = np.concatenate([*overall, *by_name, *by_pair])
    return np.sort(by_need[firsts(by_need)][:MOST_RANKED])
