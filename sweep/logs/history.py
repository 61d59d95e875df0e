"""A run's records, with each step once, and its launches."""

from dataclasses import dataclass, field
from math import nan
from typing import Any

from sweep.logs.events import PAUSED, Events, Launch, Record

WARM_UP_RECORDS = 3
WARM_UP = "warm-up"
MOST_RECORDS = 100_000
"""Beyond this many, an even sample of the steps is kept."""
RESTART_SLOWDOWN = 1.5
_HASHES, _GOLDEN_RATIO = 2**64, 0x9E3779B97F4A7C15


@dataclass
class History:
    records: dict[int, Record] = field(default_factory=dict)
    """By step, in the order of the log."""
    launches: list[dict[str, Any]] = field(default_factory=lambda: [{}])
    """The settings of each. The last may have no records."""
    restarts: int = 0
    repeats: int = 0
    one_in: int = 1

    def __post_init__(self) -> None:
        self._count = self._paused = 0
        self._first = self._highest = Record(0)

    @classmethod
    def of(cls, events: Events) -> "History":
        history = cls()
        for event in events:
            if isinstance(event, Record):
                history._add(event)
            elif isinstance(event, Launch):
                history._launch(event.settings)
            else:
                history._paused = event.records
        return history

    def _launch(self, settings: dict[str, Any]) -> None:
        if self._count:
            self._count = self._paused = 0
            self.launches.append(dict(self.launches[-1]))
        self.launches[-1].update({name: value for name, value in settings.items() if value == value})

    def _add(self, record: Record) -> None:
        earlier = self.records.get(record.step)
        if self._count and record.step <= self._highest.step:
            if self._is_restart(record, earlier):
                self._launch({})
            elif earlier and earlier.launch == len(self.launches) - 1:
                record.dropped, record.launch = record.dropped or earlier.dropped, earlier.launch
                self._keep(record)
                return
        if not self._count:
            self.restarts += bool(self.records)
            self._first = self._highest = record
        elif record.step > self._highest.step:
            self._highest = record
        self._count += 1
        record.launch = len(self.launches) - 1
        if not record.dropped:
            record.dropped = WARM_UP if self._count <= WARM_UP_RECORDS else PAUSED if self._paused else ""
        self._paused = max(0, self._paused - 1)
        self._keep(record)

    def _is_restart(self, record: Record, earlier: Record | None) -> bool:
        """A step from the past is another rank's late line, unless it is slow with warming up, or is the very first."""
        if record.step <= self._first.step:
            return self._count > 2 * WARM_UP_RECORDS
        witnesses = [self._highest, *([earlier] if earlier and earlier.launch == self._highest.launch else [])]
        is_slow = all(pace(record) > RESTART_SLOWDOWN * pace(witness) for witness in witnesses)
        return is_slow and self._count > WARM_UP_RECORDS

    def _keep(self, record: Record) -> None:
        if self.one_in > 1 and not self._in_sample(record.step):
            return
        self.repeats += self.records.pop(record.step, None) is not None
        self.records[record.step] = record
        if len(self.records) > MOST_RECORDS:
            self.one_in *= 2
            self.records = {step: kept for step, kept in self.records.items() if self._in_sample(step)}

    def _in_sample(self, step: int) -> bool:
        # A hash, so that the sample does not fall in with evaluation or saving.
        return step * _GOLDEN_RATIO % _HASHES * self.one_in < _HASHES


def pace(record: Record) -> float:
    """Something that grows with the step time."""
    rate = record.rate if record.rate > 0 else record.global_rate
    return record.seconds if record.seconds >= 0 else 1 / rate if rate > 0 else nan


def has_time(record: Record) -> bool:
    """A coarse clock may not move within a step."""
    figures = record.seconds, record.train_seconds, record.rate, record.global_rate
    return any(1e-9 < figure < 1e15 for figure in figures) or (record.tick > 0 and record.seconds == 0)


def best_history(*readings: Events) -> History:
    """The first reading of a log that has a steady step, or else the first with any time."""
    histories = []
    for events in readings:
        history = History.of(events)
        if any(has_time(record) and not record.dropped for record in history.records.values()):
            return history
        histories.append(history)
    return next((history for history in histories if any(map(has_time, history.records.values()))), histories[0])
