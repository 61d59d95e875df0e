"""Which records come from the same batch size, device count and set-up as the last."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from math import nan
from statistics import fmean, median
from typing import Any

from sweep.logs.events import Record
from sweep.logs.history import pace

ALIKE_SIZE = 0.1
"""How far apart two steps' work may be and still come from one batch size, where sequences vary in length."""
ALIKE_PACE, ALIKE_USUAL_PACE = 0.25, 0.02
"""The same for the time of two steps, and for the usual time of two launches, where nothing else shows the sizes."""
LEVEL_RECORDS, SHORTEST_PHASE = 5, 3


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
        records = _at_last_level(records, *((_work, ALIKE_SIZE) if _work(last) > 0 else (pace, ALIKE_PACE)))
    by_launch = defaultdict(list)
    for record in records:
        by_launch[record.launch].append(record)

    def is_alike(launch: int) -> bool:
        own, latest = by_launch[launch], by_launch[last.launch]
        return (
            all(settings.get(name, value) == value for name, value in launches[launch].items())
            # RL's lengths drift, but its records say how many sequences they have.
            and (last.global_batch > 0 or not _differ(_usual_tokens(own), _usual_tokens(latest), ALIKE_SIZE))
            and (has_sizes or not _differ(_usual_pace(own), _usual_pace(latest), ALIKE_USUAL_PACE))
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


def _at_last_level(records: list[Record], figure: Callable[[Record], float], share: float) -> list[Record]:
    """A ramp-up or a restart that the log does not announce is a phase at another level. Lone outliers stay."""
    last = [figure(record) for record in records[-LEVEL_RECORDS:]]
    level = median(last)

    def is_level(value: float) -> bool:
        return abs(value - level) <= share * level

    if not all(map(is_level, last)):
        return records
    phases = ((even, list(phase)) for even, phase in groupby(records, lambda record: is_level(figure(record))))
    return [record for even, phase in phases if even or len(phase) < SHORTEST_PHASE for record in phase]


def _usual_tokens(records: list[Record]) -> float:
    return median(record.tokens for record in records)


def _usual_pace(records: list[Record]) -> float:
    """For a token, where they are counted. A median of whole seconds would hide a difference."""
    average = fmean if records[0].tick else median
    return average([pace(record) / (record.tokens if record.tokens > 0 else 1) for record in records])
