"""What a reader yields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import nan
from typing import Any


@dataclass(slots=True)
class Record:
    """A training step, or the mean step of a logging interval. NaN is what the log does not say."""

    step: int
    seconds: float = nan
    train_seconds: float = nan
    """The part of an RL step that trains."""
    tokens: float = nan
    """As the trainer counted them, over all devices."""
    rate: float = nan
    """Tokens a second on one device."""
    global_rate: float = nan
    global_batch: float = nan
    devices: float = nan
    mean_length: float = nan
    logged_tflops: float = nan
    logged_mfu: float = nan
    steps: float = 1
    """How many steps the interval has, where `seconds` comes from a running total."""
    tick: float = 0
    """The resolution of that total, in seconds."""
    trainer: str = ""
    """Who wrote it, where the format does not say."""
    dropped: str = ""
    """Why it is not steady."""
    launch: int = 0


@dataclass(frozen=True)
class Launch:
    """Something that a job prints as it starts. After a record, it means a restart."""

    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Pause:
    """Evaluation or saving, which disturbs the time of the next records."""

    records: int = 1


Events = Iterator[Record | Launch | Pause]
PAUSED = "evaluation or saving"
RAMP_UP = "batch ramp-up"


class RunningTotals:
    """Turns totals of time and tokens into records. Time starts again at a restart, and tokens go on."""

    def __init__(self) -> None:
        self._last: tuple[int, float, float] | None = None

    def advance(self, record: Record, seconds: float, tokens: float = nan) -> Events:
        last = self._last
        if last and record.step == last[0]:
            return
        self._last = record.step, seconds, tokens
        if last and (record.step < last[0] or seconds < last[1]):
            yield Launch()
        elif last:
            record.steps = record.step - last[0]
            record.seconds = (seconds - last[1]) / record.steps
            if tokens > last[2]:
                record.tokens = (tokens - last[2]) / record.steps
        yield record
