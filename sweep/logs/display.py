"""Measurements in the terminal."""

import os
from collections.abc import Sequence

from rich.table import Table

from sweep.console import out
from sweep.logs.comparison import logged_on_our_peak, way_to_logged
from sweep.logs.measurement import Measurement
from sweep.logs.speed import SPREAD
from sweep.logs.stored import Point

MOST_STEPS_LISTED = 8


def print_details(result: Measurement, point: Point) -> None:
    facts = Table.grid("", "", padding=(0, 2))
    facts.columns[1].overflow = "fold"
    for name, text in _facts(result, point):
        facts.add_row(name, text)
    out.print(f"{result.log.source} ({result.log.format})", style="bold", soft_wrap=True)
    out.print(facts)
    if logged := logged_on_our_peak(result):
        out.print()
        out.print(_comparison(result, logged))
    out.print()


def _facts(result: Measurement, point: Point) -> list[tuple[str, str]]:
    speed, steady, history = result.speed, result.steady, result.history
    bf16 = f", {result.mfu_bf16:.1%} of the bf16 peak" if result.mfu_bf16 not in (None, result.mfu) else ""
    facts = [
        ("MFU", f"{result.mfu:.1%} measured, of {result.peak_tflops:g} TFLOP/s ({result.precision}){bf16}"),
        ("logged MFU", result.logged_mfu and f"{result.logged_mfu:.1%}"),
        ("predicted", point["predicted_mfu"] and f"{point['predicted_mfu']:.1%} for this layout"),
        ("run", f"{point['model']}, {point['task']}, on {speed.devices or '?'} x {result.hardware}"),
        ("batch", f"{speed.global_batch or '?'} x {speed.seq_len} tokens"),
        ("speed", f"{speed.rate:,.0f} tokens/s/device"),
        ("step time", speed.seconds and f"{speed.seconds:.4g} s{_spread(result)}"),
        ("training", speed.train_seconds and f"{speed.train_seconds:.4g} s of it, which the speed and MFU use"),
    ]
    if "whole_run" not in steady.settings:
        facts.append(("records", f"{len(steady.records)} steady of {len(history.records)}"))
        facts.append(("restarts", history.restarts and str(history.restarts)))
        facts += [("dropped", f"{_listed(steps)}: {reason}") for reason, steps in steady.dropped.items()]
        facts.append(("dropped", history.repeats and f"{history.repeats} repeats, from other ranks or run again"))
    return [(name, str(text)) for name, text in facts + [("note", note) for note in result.notes] if text]


def _spread(result: Measurement) -> str:
    low, high = result.speed.low_seconds, result.speed.high_seconds
    return "" if low == high else f" (median; {low:.4g} to {high:.4g} s from percentile {SPREAD[0]} to {SPREAD[1]})"


def _listed(steps: list[int]) -> str:
    ordered = sorted(steps)
    if len(steps) > MOST_STEPS_LISTED:
        return f"{len(steps)} records from step {ordered[0]} to {ordered[-1]}"
    return f"step{'s' * (len(steps) > 1)} {', '.join(map(str, ordered))}"


def _comparison(result: Measurement, logged: float) -> Table:
    peak, ours = result.peak_tflops, result.tflops(result.sample.train_flops)
    table = Table("from ours to the log's", "TFLOP/s", f"of {peak:g}", "why", box=None, pad_edge=False)
    table.columns[1].justify = table.columns[2].justify = "right"
    table.add_row("ours", f"{ours:.1f}", f"{ours / peak:.1%}")
    for name, reason, tflops in way_to_logged(result):
        if abs(tflops) >= 0.05:
            table.add_row(f"  {name}", f"{tflops:+.1f}", f"{tflops / peak:+.1%}", reason)
    its_peak = result.logged_mfu and logged / result.logged_mfu
    other = f"its MFU is of {its_peak:.0f} TFLOP/s" if its_peak and abs(its_peak / peak - 1) > 0.005 else ""
    table.add_row("logged", f"{logged:.1f}", f"{logged / peak:.1%}", other)
    return table


def print_overview(results: Sequence[Measurement], points: Sequence[Point]) -> None:
    """A line for each run. The logged figure is put on our peak."""
    table = Table(box=None, pad_edge=False)
    for header in ("source", "model", "hardware"):
        table.add_column(header, overflow="fold")
    for header in ("peak", "tok/s/dev", "MFU", "logged", "predicted"):
        table.add_column(header, justify="right", no_wrap=True)
    sources, models = (_without_folder([point[name] for point in points]) for name in ("source", "model"))
    for result, point, source, model in zip(results, points, sources, models, strict=True):
        logged, peak = logged_on_our_peak(result), result.peak_tflops
        shares = result.mfu, logged and logged / peak, point["predicted_mfu"]
        figures = f"{peak:g}", f"{result.speed.rate:,.0f}", *(f"{share:.1%}" if share else "" for share in shares)
        table.add_row(source, model, result.hardware, *figures)
    out.print(table)


def _without_folder(paths: list[str]) -> list[str]:
    """Leave out the folder that all share."""
    folder = paths[0][: paths[0].rfind(os.sep) + 1]
    while not all(path.startswith(folder) for path in paths):
        folder = folder[: folder.rfind(os.sep, 0, -1) + 1]
    return [path.removeprefix(folder) for path in paths]
