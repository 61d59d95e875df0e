"""The records that show a run's steady speed, and why the others do not."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flopslib.errors import InputError
from sweep.logs.alike import late_change, like_the_last, same_size
from sweep.logs.events import PAUSED, Record
from sweep.logs.history import WARM_UP, History, has_time

OTHER_SETTINGS = "another batch size, device count or set-up than the last"
NO_TIME = "no time"
COARSE = 0.005
"""A clock is coarse when its tick is more than this share of an interval."""
ROUGH = 0.02
"""A result is rough when one tick is more than this share of all the time behind it."""

Floats = NDArray[np.float64]


class NoTimeError(InputError):
    """The log does not say how long a step took."""


@dataclass
class Steady:
    records: list[Record]
    settings: dict[str, Any]
    dropped: dict[str, list[int]] = field(default_factory=dict)
    """Steps, by reason."""
    notes: list[str] = field(default_factory=list)

    def column(self, name: str) -> Floats | None:
        """A figure of each record, NaN where it is absent or absurd. None if most records lack it."""
        values = np.array([getattr(record, name) for record in self.records], float)
        if name in ("seconds", "tokens") and (pooled := self._pooled(values)):
            return np.full(len(values), pooled)
        known = (values > 1e-9) & (values < 1e15)
        return np.where(known, values, np.nan) if 2 * known.sum() > len(values) else None

    def median(self, name: str) -> float | None:
        values = self.column(name)
        return None if values is None else float(np.nanmedian(values))

    def _pooled(self, values: Floats) -> float | None:
        """A median of whole seconds would be far off. Over many intervals, the roundings of a total cancel."""
        if not any(record.tick for record in self.records):
            return None
        seconds, steps, tick = np.array([(r.seconds, r.steps, r.tick / r.steps) for r in self.records]).T
        usual = np.median(seconds)
        alike = (abs(seconds - usual) <= 2 * tick + usual / 50) & (values >= 0) & (values < 1e15)
        if np.median(tick) <= COARSE * usual or not alike.any():
            return None
        return float(np.average(values[alike], weights=steps[alike]))


def steady_state(history: History, trainer: str) -> Steady:
    records = list(history.records.values())
    if not (timed := [record for record in records if has_time(record)]):
        raise NoTimeError(f"It has no step time. {_WHY_NO_TIME.get(trainer, _WHY_NO_TIME[''])}")
    notes = []
    candidates = [record for record in timed if not record.dropped]
    if "whole_run" in history.launches[timed[-1].launch]:
        candidates, notes = timed[-1:], [history.launches[timed[-1].launch]["whole_run"]]
    elif not candidates and (candidates := [record for record in timed if record.dropped == PAUSED]):
        notes.append("Every interval includes evaluation or saving, so training alone is faster.")
    elif not candidates:
        if timed[-1].step <= 1 or timed[-1].dropped != WARM_UP:
            raise NoTimeError("It ends in its warm-up, so it has no steady step time.")
        candidates = timed[-1:]
        notes.append("The log is too short to drop its warm-up. This is its last record alone.")

    kept = like_the_last(candidates, history.launches)
    last, final = kept[-1], timed[-1]
    if final.dropped and (
        history.launches[final.launch] != history.launches[last.launch] or not same_size(final, last)
    ):
        notes.append("The log ends with other settings, but before they have a steady step.")
    if (change := late_change(kept)) != 1:
        notes.append(
            f"The last steps take {change:.2g} times as long as most. If the sizes changed, measure that part alone."
        )
    if (share := last.tick / (sum(record.seconds * record.steps for record in kept) or last.tick or 1)) > ROUGH:
        notes.append(f"The clock ticks every {last.tick:g} s, which is {share:.0%} of all the steady time.")
    dropped, steps = defaultdict(list), {record.step for record in kept}
    for record in records:
        if record.step not in steps:
            dropped[record.dropped or (OTHER_SETTINGS if has_time(record) else NO_TIME)].append(record.step)
    if history.one_in > 1:
        notes.append(f"The log is long, so one step in {history.one_in} was kept.")
    # Where files were joined, the settings may come after the steps.
    settings = history.launches[-1] | history.launches[last.launch]
    if settings.get("time_stamps"):
        notes.append("There is no step time, so the time between the records' stamps is used.")
    return Steady(kept, settings, dropped, [note for note in notes if note])


_WHY_NO_TIME = {
    "huggingface": "The Trainer logs time with include_num_input_tokens_seen, and in the summary at the end of a run.",
    "verl": "verl's SFT trainer logs none, so use the run's TensorBoard files or W&B history, which have time stamps.",
    "megatron": "Megatron prints its steps on the last rank, so add that node's file.",
    "": "A step time, a token rate or time stamps are needed. A trainer's own TFLOP/s or MFU cannot replace them.",
}
