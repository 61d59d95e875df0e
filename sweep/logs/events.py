"""What a reader yields."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import nan
from typing import Any, NamedTuple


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
MOST_RECORDS_LATE = 32


class _Totals(NamedTuple):
    step: int
    seconds: float
    tokens: float

    def repeats(self, other: "_Totals") -> bool:
        """Another rank's line has about the same time. After a restart, the clock is far behind."""
        is_same_step = self.step == other.step or self.tokens == other.tokens > 0
        return is_same_step and abs(self.seconds - other.seconds) <= 1 + other.seconds / 20


class RunningTotals:
    """Turns totals of time and tokens into records. Time starts again at a restart, and tokens go on."""

    def __init__(self, has_ranks: bool = False) -> None:
        """`has_ranks` says that several ranks may each give the same step."""
        self._recent = deque[_Totals](maxlen=MOST_RECORDS_LATE)
        self._has_ranks = has_ranks

    @property
    def step(self) -> int:
        return self._recent[-1].step if self._recent else 0

    def advance(self, record: Record, seconds: float, tokens: float = nan) -> Events:
        now, last = _Totals(record.step, seconds, tokens), self._recent[-1] if self._recent else None
        if last and now.step == last.step and seconds >= last.seconds:
            return  # A bar is drawn again after an evaluation.
        is_behind = last and (now.step <= last.step or tokens <= last.tokens)
        if self._has_ranks and is_behind and any(map(now.repeats, self._recent)):
            return
        if last and (now.step <= last.step or seconds < last.seconds):
            self._recent.clear()
            yield Launch()
        elif last:
            record.steps = now.step - last.step
            record.seconds = (seconds - last.seconds) / record.steps
            if tokens > last.tokens:
                record.tokens = (tokens - last.tokens) / record.steps
        self._recent.append(now)
        yield record
