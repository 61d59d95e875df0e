"""From steady records and settings to tokens a second, whichever figures the log has."""

from dataclasses import dataclass
from math import nan

import numpy as np

from sweep.logs.settings import Given, MissingError
from sweep.logs.steady import Floats, Steady

SPREAD = (10, 90)
"""The percentiles that the spread runs between."""
DISAGREEMENT = 0.03


@dataclass(frozen=True)
class Speed:
    """Medians. What the MFU does not need may be unknown."""

    rate: float
    """Tokens trained in a second, on one device."""
    seq_len: int
    devices: int | None
    global_batch: int | None
    tokens: float | None
    """Trained in a step, over all devices."""
    seconds: float | None
    low_seconds: float | None
    high_seconds: float | None
    train_seconds: float | None
    notes: list[str]


def speed_of(steady: Steady, given: Given, overruled: set[str]) -> Speed:
    seconds, train_seconds, counted = map(steady.column, ("seconds", "train_seconds", "tokens"))
    logged_rate, global_rate = steady.column("rate"), steady.column("global_rate")
    if steady.settings.get("steps_unknown"):
        # An interval has an unknown number of steps, which leaves its rate right.
        global_rate = None if counted is None or seconds is None else counted / seconds
        seconds = counted = None
        if global_rate is None:
            raise MissingError("a log with the optimizer's step (train/global_step) or with tokens, beside the time")
    working = seconds if train_seconds is None else train_seconds
    passes = (steady.settings.get("passes") or 1) if train_seconds is not None else 1
    devices, batch, seq_len = given.devices, given.global_batch, given.seq_len
    if devices is None and logged_rate is not None and global_rate is not None:
        devices = _whole(_median(global_rate / logged_rate))
    nominal = batch * seq_len if batch and seq_len else None

    # An option that contradicts the log's settings also contradicts the rate that the trainer made of them.
    recount = working is not None and nominal and devices and overruled & {"seq_len", "global_batch", "devices"}
    rates: Floats | None = None
    if working is not None and counted is not None and devices:
        rates = counted / working / devices
    elif logged_rate is not None and not recount:
        rates = logged_rate
    elif working is not None and nominal and devices:
        rates = nominal / working / devices
    elif global_rate is not None and devices:
        rates = global_rate / devices

    tokens = _median(counted) or nominal
    if not tokens and rates is not None and working is not None and devices:
        tokens = _median(rates * working * devices)
    seq_len = seq_len or (_whole(tokens / batch) if tokens and batch else None)
    if rates is None or not seq_len or not (rate := _median(rates)):
        needs_batch = rates is None and counted is None and global_rate is None
        derives_length = batch and (counted is not None or (global_rate is not None and working is not None))
        missing = {
            "--devices": rates is None and not devices,
            "--seq-len": not seq_len and not derives_length,
            "--global-batch": needs_batch and not batch,
        }
        raise MissingError(*[name for name, lacks in missing.items() if lacks] or ["a time in most of its steps"])

    if working is None and tokens and devices:
        seconds = tokens / devices / rates
    notes = _notes(_median(counted), nominal, rate, _median(working), devices)
    if passes > 1:
        notes.append(f"Each step trains its tokens {passes} times (ppo_epochs), and each time is counted.")
    seconds = train_seconds if seconds is None else seconds
    low, high = (None, None) if seconds is None else map(float, np.nanpercentile(seconds, SPREAD))
    batch = batch or (_whole(tokens / seq_len) if tokens else None)
    trained = tokens and tokens * passes
    return Speed(
        rate * passes, seq_len, devices, batch, trained, _median(seconds), low, high, _median(train_seconds), notes
    )


def _notes(
    counted: float | None, nominal: int | None, rate: float, seconds: float | None, devices: int | None
) -> list[str]:
    in_log = counted or rate * (seconds or nan) * (devices or nan)
    if nominal and abs(in_log / nominal - 1) > DISAGREEMENT:
        return [f"The log counts {in_log:,.0f} tokens in a step, which is used. Batch x length is {nominal:,}."]
    return []


def _median(values: Floats | None) -> float | None:
    return None if values is None or np.isnan(values).all() else float(np.nanmedian(values))


def _whole(value: float | None) -> int | None:
    """A size that was worked out from rounded figures. Lengths and batches are mostly multiples of 128."""
    if value is None or not 0.5 < value < 1e12:
        return None
    usual = 128 * round(value / 128)
    return usual if abs(usual / value - 1) < 0.002 else round(value)
