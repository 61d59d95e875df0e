"""The fastest layout that fits, by branch and bound: it finds what trying every choice would.

Costs and plans are tables here, fields x points. `abs` turns the open keys of a plan into 1.
"""

from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from flopslib.prediction.bounds import least_memory, least_time
from flopslib.prediction.choices import CHOICES, allowed, sensible_devices
from flopslib.prediction.costs import Costs
from flopslib.prediction.layout import OPEN, Flags, Floats, Integers, Plan
from flopslib.prediction.rules import broken_rule

MESH = ("pp", "tp", "cp")
LEVELS = ("ep", "recompute", "sharding", "micro_batch", "vp")
"""The keys that are settled after the mesh, in the order that prunes best. Candidates are bounded before each."""
CLUSTER_SCALES = (1, 2, 4, 8, 16, 32, 64, 1 / 2, 1 / 4, 1 / 8)
NEARLY = 1.15
"""Where nothing fits, the fastest layout is taken that needs at most this times the least memory."""
POINTS_AT_ONCE, CANDIDATES_AT_ONCE = 512, 8192
WORTH_BOUNDING = 400
"""Fewer candidates than this cost less to follow than to prune."""
_TIE_BREAK = 1e-11 * np.sqrt([[2], [3], [5], [7], [11], [13], [17], [19]])
"""Of equally fast layouts the plainest wins, in whatever order they are met."""
_COST, _KEY = ({name: row for row, name in enumerate(table._fields)} for table in (Costs, Plan))


def choose(costs: Costs, asked: Plan) -> Plan:
    """`asked` with its open keys settled. Where no choice is valid they are 1, which shows the rule in the way."""
    plans = np.array(asked).reshape(len(asked), -1)
    if not (unsettled := np.flatnonzero((plans == OPEN).any(axis=0))).size:
        return asked
    table = np.array(costs).reshape(len(costs), -1)
    for start in range(0, len(unsettled), POINTS_AT_ONCE):
        some = unsettled[start : start + POINTS_AT_ONCE]
        plans[:, some] = _settled(table.take(some, axis=1), plans.take(some, axis=1))
    return Plan(*plans.reshape(len(asked), *asked.tp.shape))


def _settled(costs: Floats, asked: Floats) -> Floats:
    devices = asked[_KEY["devices"]]
    if (any_size := devices == OPEN).any():
        devices[any_size] = sensible_devices(Costs(*costs), Plan(*np.abs(asked)))[any_size]
    search, points = _Search(costs, np.abs(asked)), np.arange(len(devices))
    for scale in CLUSTER_SCALES:
        if not (wanted := search.unsolved & (any_size | (scale == 1))).any():
            break
        left = _Candidates(points, asked).only(wanted)
        left.plans[_KEY["devices"]] *= scale
        search.descend(search.meshes(left), LEVELS)
    if search.unsolved.any():
        meshes = search.meshes(_Candidates(points, asked).only(search.unsolved))
        search.make_room(meshes)
        search.descend(meshes, LEVELS)
    return search.best


class _Candidates(NamedTuple):
    points: Integers
    """In ascending order."""
    plans: Floats

    def only(self, chosen: Flags | Integers) -> "_Candidates":
        index = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return _Candidates(self.points[index], self.plans.take(index, axis=1))

    def open(self, key: str) -> Flags:
        is_open: Flags = self.plans[_KEY[key]] == OPEN
        return is_open


class _CostsAt:
    """Stands in for the `Costs` of candidates. Most steps read few fields, so each is gathered when first read."""

    def __init__(self, table: Floats, points: Integers) -> None:
        self.table, self.points = table, points

    def __getattr__(self, name: str) -> Floats:
        field: Floats = self.table[_COST[name]].take(self.points)
        vars(self)[name] = field
        return field

    def _replace(self, **fields: Floats) -> "_CostsAt":
        other = _CostsAt(self.table, self.points)
        vars(other).update(vars(self) | fields)
        return other


class _Search:
    def __init__(self, costs: Floats, fallback: Floats) -> None:
        self.costs, self.best = costs, fallback
        self.seconds = np.full(costs.shape[1], np.inf)
        # The costs of one point need no gathering: they broadcast.
        self._lone_costs = Costs(*costs[:, 0]) if costs.shape[1] == 1 else None

    @property
    def unsolved(self) -> Flags:
        unsolved: Flags = np.isinf(self.seconds)
        return unsolved

    def meshes(self, some: _Candidates) -> _Candidates:
        """The valid ones. Later choices keep them so."""
        some = self._branched(some, *MESH)
        broken = [broken_rule(*part) for part in self._parts(some.points, np.abs(some.plans))]
        return some.only(np.concatenate(broken) == 0)

    def make_room(self, meshes: _Candidates) -> None:
        some, least = self._branched(meshes, "ep"), np.full(len(self.seconds), np.inf)
        np.minimum.at(least, some.points, self._memory(some).sum(axis=0))
        self.costs[_COST["capacity"]] = NEARLY * least

    def descend(self, some: _Candidates, levels: tuple[str, ...]) -> None:
        if not some.points.size:
            return
        levels = tuple(key for key in levels if some.open(key).any())
        while levels and len(some.points) < WORTH_BOUNDING:
            some, levels = self._branched(some, levels[0]), levels[1:]
        some, bounds = self._bounded(some)
        lowest = self.seconds.copy()
        np.minimum.at(lowest, some.points, bounds)
        first = np.flatnonzero((bounds == lowest[some.points]) & (bounds < self.seconds[some.points]))
        first = first[np.diff(some.points[first], prepend=-1) > 0]
        leaders = some.only(first)
        if not levels:
            self.seconds[leaders.points], self.best[:, leaders.points] = bounds[first], leaders.plans
            return
        # The most promising candidate of each point goes first, and sets the time that the others must beat.
        self.descend(self._branched(leaders, levels[0]), levels[1:])
        bounds[first] = np.inf
        self.descend(self._branched(some.only(bounds < self.seconds[some.points]), levels[0]), levels[1:])

    def _bounded(self, some: _Candidates) -> tuple[_Candidates, Floats]:
        """Those that may fit, and the least time of each."""
        (state, activations), capacity = self._memory(some), self.costs[_COST["capacity"], some.points]
        fits = state + activations <= capacity
        some, room = some.only(fits), ((capacity - state) / activations)[fits]
        rooms = np.split(room, range(CANDIDATES_AT_ONCE, len(room), CANDIDATES_AT_ONCE))
        times = [least_time(*part, own) for part, own in zip(self._parts(*some), rooms, strict=True)]
        complexity = (np.maximum(some.plans[1:-1], 0) * _TIE_BREAK).sum(axis=0)
        return some, np.concatenate(times) * (1 + complexity)

    def _memory(self, some: _Candidates) -> Floats:
        return np.concatenate([least_memory(*part) for part in self._parts(*some)], axis=1)

    def _parts(self, points: Integers, plans: Floats) -> Iterator[tuple[Costs, Plan]]:
        for start in range(0, max(len(points), 1), CANDIDATES_AT_ONCE):
            part = slice(start, start + CANDIDATES_AT_ONCE)
            yield self._lone_costs or cast(Costs, _CostsAt(self.costs, points[part])), Plan(*plans[:, part])

    def _branched(self, some: _Candidates, *keys: str) -> _Candidates:
        for key in keys:
            if (is_open := some.open(key)).any():
                parts = self._parts(some.points, np.abs(some.plans))
                may = np.concatenate([allowed(key, CHOICES[key][:, None], *part) for part in parts], axis=1) & is_open
                may[0] |= ~is_open
                parents, picks = np.divmod(np.flatnonzero(may.T), len(may))
                some = some.only(parents)
                np.copyto(some.plans[_KEY[key]], CHOICES[key][picks], where=is_open[parents])
        return some
