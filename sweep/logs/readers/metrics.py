"""Rows of named metrics. The names are the same on a console, in JSON lines, in TensorBoard and in W&B."""

from collections.abc import Iterable, Iterator, Mapping
from math import nan
from typing import Any

from sweep.logs.events import PAUSED, Events, Launch, Pause, Record, RunningTotals
from sweep.logs.text import number

Row = tuple[int, dict[str, float]]
"""A step, and its values by their `QUANTITIES` names."""

RL_PHASES = ("gen", "reward", "old_log_prob", "ref", "values", "update_critic", "update_weights")
TAGS = {
    "megatron": {
        "iteration-time": "seconds",
        "batch-size": "global_batch",
        "world-size": "devices",
        "throughput": "logged_tflops",
    },
    "megatron-bridge": {
        "throughput/tokens_per_sec": "global_rate",
        "throughput/device/tokens_per_sec": "rate",
        "throughput/tflops": "global_tflops",
        "throughput/tflops/device": "logged_tflops",
    },
    "nemo": {
        "train_step_timing in s": "seconds",
        "global_batch_size": "global_batch",
        "tokens_per_sec_per_gpu": "rate",
        "TFLOPS_per_GPU": "logged_tflops",
    },
    "verl": {
        "timing_s/step": "seconds",
        "perf/time_per_step": "seconds",
        "timing_s/update_actor": "train_seconds",
        **{f"timing_s/{phase}": phase for phase in RL_PHASES},
        "timing_s/testing": "testing_seconds",
        "timing_s/save_checkpoint": "saving_seconds",
        "perf/total_num_tokens": "tokens",
        "perf/throughput": "rl_rate",
        "perf/mfu/actor": "logged_mfu",
        "mfu/actor": "logged_mfu",
        "prompt_length/mean": "prompt_length",
        "response_length/mean": "response_length",
    },
    "verl-sft": {
        "train/global_tokens": "tokens",
        "train/time(s)": "seconds",
        "train/mfu": "logged_mfu",
        "val/loss": "evaluated",
    },
    "maxtext": {
        "perf/step_time_seconds": "seconds",
        "perf/per_device_tokens_per_sec": "rate",
        "perf/per_device_tflops_per_sec": "logged_tflops",
    },
    "torchtitan": {
        "time_metrics/end_to_end(s)": "seconds",
        "throughput(tps)": "rate",
        "wps": "rate",
        "tflops": "logged_tflops",
        "mfu(%)": "logged_percent",
    },
    "huggingface": {
        "train/train_runtime": "total_seconds",
        "train_runtime": "total_seconds",
        "train/num_input_tokens_seen": "total_tokens",
        "num_input_tokens_seen": "total_tokens",
        "train/train_tokens_per_second": "mean_rate",
        "train/train_loss": "summary",
        "train_loss": "summary",
        "eval/runtime": "evaluated",
        "eval_runtime": "evaluated",
    },
    "": {
        "step_time_s": "seconds",
        "step_time_ms": "milliseconds",
        "tokens_per_s": "global_rate",
        "tokens_per_s_per_device": "rate",
        "tokens_per_step": "tokens",
        "global_batch": "global_batch",
        "devices": "devices",
        "seq_len": "mean_length",
        "wall_time": "wall_time",
        "_timestamp": "wall_time",
        "_runtime": "wall_time",
    },
}
QUANTITIES = {tag: quantity for tags in TAGS.values() for tag, quantity in tags.items()}
TIMED = frozenset({"seconds", "milliseconds", "train_seconds", "rate", "rl_rate", "global_rate"})
_AS_LOGGED = (
    *("seconds", "train_seconds", "tokens", "rate", "global_rate", "global_batch", "devices", "mean_length"),
    *("logged_tflops", "logged_mfu"),
)


def quantities(metrics: Mapping[str, Any]) -> dict[str, float]:
    """The known numbers among `metrics`."""
    known = ((QUANTITIES[tag], number(value)) for tag, value in metrics.items() if tag in QUANTITIES)
    return {quantity: value for quantity, value in known if value == value}


def trainer_of(tags: Iterable[str]) -> str:
    """Who uses most of these names."""
    seen = set(tags)
    votes = {trainer: len(seen.intersection(names)) for trainer, names in TAGS.items() if trainer}
    return max(votes, key=votes.__getitem__) if any(votes.values()) else ""


class Metrics:
    """Makes records of rows. With `wall_clock`, time is taken from when each row was written."""

    def __init__(self, wall_clock: bool = False) -> None:
        self._clock, self._totals = "wall_time" if wall_clock else "total_seconds", RunningTotals()
        self._trainer, self._has_stamps = "", False

    def read(self, rows: Iterable[tuple[int, Mapping[str, Any]]]) -> Events:
        """Rows that follow each other at one step count as one."""
        for step, metrics in _joined(rows):
            yield from self.events(step, metrics)

    def events(self, step: int, metrics: Mapping[str, Any]) -> Events:
        values = quantities(metrics)
        if (timed := not TIMED.isdisjoint(values)) or self._clock in values:
            self._trainer = self._trainer or trainer_of(metrics)
            record = _record(step, values)
            record.trainer = self._trainer
            if timed:
                yield record
            elif "summary" not in values:
                if self._clock == "wall_time" and not self._has_stamps:
                    self._has_stamps = True
                    yield Launch({"time_stamps": True})
                # W&B's `_runtime` may be whole seconds.
                record.tick = float(values[self._clock] % 1 == 0 and self._clock == "wall_time")
                yield from self._totals.advance(record, values[self._clock], values.get("total_tokens", nan))
        if "evaluated" in values and not timed:
            yield Pause()


def _joined(rows: Iterable[tuple[int, Mapping[str, Any]]]) -> Iterator[tuple[int, dict[str, Any]]]:
    last, joined = 0, dict[str, Any]()
    for step, metrics in rows:
        if step != last and joined:
            yield last, joined
            joined = {}
        # The first value stands: a closing summary repeats the last step's names.
        last, joined = step, {**metrics, **joined}
    if joined:
        yield last, joined


def _record(step: int, values: dict[str, float]) -> Record:
    record = Record(step)
    for name in _AS_LOGGED:
        if name in values:
            setattr(record, name, values[name])
    if "milliseconds" in values:
        record.seconds = values["milliseconds"] / 1000
    if "logged_percent" in values:
        record.logged_mfu = values["logged_percent"] / 100
    if record.logged_tflops > 0 and "global_tflops" in values:
        record.devices = round(values["global_tflops"] / record.logged_tflops, 0)
    if record.rate > 0 and record.global_rate > 0:
        # Megatron-Bridge's rates are means over a long window, so the step time is the better witness.
        record.devices, record.rate = round(record.global_rate / record.rate, 0), nan
    if "rl_rate" in values or "train_seconds" in values:
        _add_rl(record, values)
    return record


def _add_rl(record: Record, values: dict[str, float]) -> None:
    whole_step_rate = values.get("rl_rate", nan)
    if (device_tokens := whole_step_rate * record.seconds) > 0:
        record.devices = round(record.tokens / device_tokens, 0)
    record.rate = device_tokens / record.train_seconds if record.train_seconds > 0 else whole_step_rate
    if (length := values.get("prompt_length", nan) + values.get("response_length", nan)) > 0:
        record.mean_length, record.global_batch = length, round(record.tokens / length, 0)
    # Only older versions count validation in the step.
    phases = sum(values.get(phase, 0) for phase in RL_PHASES) + record.train_seconds
    if "saving_seconds" in values or record.seconds > phases + values.get("testing_seconds", nan):
        record.dropped = PAUSED
