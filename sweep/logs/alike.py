"""Which records come from the same batch size, device count and set-up as the last."""

from collections import defaultdict
from itertools import groupby, pairwise
from math import nan, sqrt
from statistics import fmean, median
from typing import Any

from sweep.logs.events import Record
from sweep.logs.history import pace

ALIKE_SIZE = 0.1
"""Another batch size changes a step's work by more than this, and another device count the time of one batch."""
ALIKE_PACE = 0.25
"""How far the time of single steps may stray within a phase."""
ALIKE_RATE = 0.02
"""A device's rate changes little with the sizes, and so does the time if the batch grows with the devices."""
RAMP_UP_START = 0.6
"""A ramp-up's first steps take less than this share of a full step's time."""
LEVEL_RECORDS, SHORTEST_PHASE, STANDARD_ERRORS = 5, 3, 3


def like_the_last(records: list[Record], launches: list[dict[str, Any]]) -> list[Record]:
    """`launches` has the settings of each."""
    if len(records) > 2 and _may_be_cut(records[-1], records[-2]):
        records = records[:-1]
    last = records[-1]
    settings = launches[last.launch]
    has_batch = last.global_batch > 0 or last.tokens > 0 or bool(settings.keys() & {"global_batch", "batch_per_device"})
    has_sizes = has_batch and (last.devices > 0 or "devices" in settings)
    records = [record for record in records if same_size(record, last)]
    if not has_sizes and not last.tokens > 0 and not last.tick:
        records = _at_last_level(records, may_ramp_up=not has_batch and last.seconds > 0)
    alike_pace = ALIKE_SIZE if has_batch and last.seconds >= 0 else ALIKE_RATE
    by_launch = defaultdict(list)
    for record in records:
        by_launch[record.launch].append(record)

    def is_alike(launch: int) -> bool:
        own, latest = by_launch[launch], by_launch[last.launch]
        return (
            all(settings.get(name, value) == value for name, value in launches[launch].items())
            # RL's lengths drift, but its records say how many sequences they have.
            and (last.global_batch > 0 or not _differ(_usual_tokens(own), _usual_tokens(latest), ALIKE_SIZE))
            and (has_sizes or not _differ_in_pace(own, latest, alike_pace))
        )

    alike = {last.launch, *filter(is_alike, list(by_launch))}
    return [record for record in records if record.launch in alike]


def same_size(record: Record, last: Record) -> bool:
    allowed = ALIKE_SIZE if last.mean_length > 0 and last.tokens > 0 else 0
    return not (_differ(record.global_batch, last.global_batch, allowed) or _differ(record.devices, last.devices, 0))


def _differ(figure: float, other: float, share: float) -> bool:
    """Any comparison with NaN is false, so what a log does not say makes no difference."""
    return abs(figure - other) > share * other


def _may_be_cut(last: Record, before: Record) -> bool:
    """An RL step's sizes are worked out from the last numbers of its line."""
    return before.tokens > 0 and (not same_size(before, last) or (before.devices > 0 and not last.devices > 0))


def _work(record: Record) -> float:
    """Something that grows with the tokens of a step on one device."""
    rates = record.rate, record.logged_tflops, record.global_rate
    return record.seconds * next((rate for rate in rates if rate > 0), nan)


def _at_last_level(records: list[Record], may_ramp_up: bool) -> list[Record]:
    """A ramp-up or a restart that the log does not announce is a phase at another level. Lone outliers stay."""
    figure = _work if _work(records[-1]) > 0 else pace
    values = list(map(figure, records))
    level, late = median(values[-LEVEL_RECORDS:]), median(values[-max(LEVEL_RECORDS, len(values) // 5) :])
    shows_size = figure is _work or (may_ramp_up and median(values[:SHORTEST_PHASE]) < RAMP_UP_START * late)
    if any(_differ(value, level, ALIKE_PACE) for value in values[-LEVEL_RECORDS:]):
        return records
    share = ALIKE_SIZE if shows_size else ALIKE_PACE
    phases = groupby(records, lambda record: abs(figure(record) - level) <= share * level)
    others = [phase for is_level, group in phases if not is_level and len(phase := list(group)) >= SHORTEST_PHASE]
    # A restart begins slowly. A run that falls behind without that has met a slow node or disk.
    if not others or not (shows_size or max(map(pace, others[-1][-SHORTEST_PHASE:])) > level):
        return records
    dropped = {record.step for phase in others for record in phase}
    return [record for record in records if record.step not in dropped]


def _usual_tokens(records: list[Record]) -> float:
    return median(record.tokens for record in records)


def _differ_in_pace(own: list[Record], latest: list[Record], share: float) -> bool:
    """By more than `share` and the noise from one record to the next."""
    paces = [list(map(_token_pace, records)) for records in (own, latest)]
    if latest[0].tick >= 1:  # A median of whole seconds would hide a difference, and their noise is rounding.
        return _differ(fmean(paces[0]), fmean(paces[1]), share)
    noise = median([abs(a - b) / b for launch in paces for a, b in pairwise(launch) if b > 0] or [0])
    error = noise * sqrt(1 / len(own) + 1 / len(latest))
    return _differ(median(paces[0]), median(paces[1]), share + STANDARD_ERRORS * error)


def _token_pace(record: Record) -> float:
    return pace(record) / (record.tokens if record.tokens > 0 else 1)


def late_change(records: list[Record]) -> float:
    """How many times the usual pace the last records have, or 1 where they are like the rest."""
    paces = list(map(_token_pace, records))
    usual, late = median(paces), paces[-LEVEL_RECORDS:]
    stands_out = records[-1].tick < 1 and usual > 0 and all(_differ(value, usual, ALIKE_PACE) for value in late)
    return median(late) / usual if stands_out else 1
