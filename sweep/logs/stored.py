"""Measurements as the rows of a run, like any other."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from flopslib import Step
from sweep import run_writer
from sweep.columns import Labels, build_table
from sweep.layer_rows import layer_rows
from sweep.logs.comparison import layout_of, predicted_mfu, stack_of
from sweep.logs.measurement import Measurement
from sweep.schema import MEASURED, POINTS, WORKLOAD
from sweep.sections import label
from sweep.store import Run

Point = dict[str, Any]


def point_of(result: Measurement) -> Point:
    """Every column of the points table. Counts for a step are None where the log does not give its size."""
    speed, sample, model, layout = result.speed, result.sample, result.sample.model, layout_of(result)
    recomputing = Step(model, sample.batch, replace(sample.recipe, recompute=str(layout.get("recompute", "none"))))
    counts = {
        "forward_flops": sample.forward_flops,
        "train_flops": sample.train_flops,
        "exact_flops": sample.train_flops,
        "hardware_flops": recomputing.hardware_flops,
    }
    is_ragged = result.options.lengths or result.steady.median("tokens") not in (
        None,
        speed.seq_len * (speed.global_batch or 0),
    )
    point: Point = dict.fromkeys(POINTS.names) | layout
    point |= {name: flops and speed.tokens and flops / sample.tokens * speed.tokens for name, flops in counts.items()}
    point |= {
        "model": model.name,
        "family": model.family,
        "sequence": "ragged" if is_ragged else "full",
        "seq_len": speed.seq_len,
        "global_batch": speed.global_batch,
        "task": result.task.label,
        "convention": sample.recipe.convention,
        "hardware": result.hardware,
        "hardware_edits": label("", peak_tflops=result.options.peak_tflops) or None,
        "precision": result.precision,
        "stack": stack_of(result),
        "devices": speed.devices,
        "status": "ok",
        "reason": " ".join(result.notes) or None,
        "parameters": model.parameters,
        "active_parameters": model.active_parameters,
        "trainable_parameters": sample.trainable_parameters,
        "tokens": speed.tokens,
        "flops_source": model.flops_source,
        "step_time_s": speed.seconds,
        "step_time_low_s": speed.low_seconds,
        "step_time_high_s": speed.high_seconds,
        "train_time_s": speed.train_seconds,
        "tokens_per_s_per_device": speed.rate,
        "mfu": result.mfu,
        "mfu_bf16": result.mfu_bf16,
        "hfu": result.tflops(recomputing.hardware_flops) / result.peak_tflops,
        "mfu_source": MEASURED,
        "peak_tflops": result.peak_tflops,
        "memory_bw_gbs": result.device.per_device("memory_bw_gbs"),
        "source": result.log.source,
        "log_format": result.log.format,
        "steady_records": len(result.steady.records),
        "logged_mfu": result.logged_mfu,
        "logged_tflops_per_device": result.logged_tflops,
        "predicted_mfu": predicted_mfu(result),
    }
    return point | {"workload_id": int(_digest([point[name] for name in (*WORKLOAD, "train_flops")])[:15], 16)}


def store(results: Sequence[Measurement], points: Sequence[Point], folder: Path, command: str) -> Run:
    columns: dict[str, Any] = {}
    for column in POINTS:
        values = [point[column.name] for point in points]
        if column.type == pa.string():
            columns[column.name] = Labels(np.arange(len(values)), values)
        elif any(value is not None for value in values):
            columns[column.name] = np.array(values, float if None in values else None)
    facts = {"command": command, "points": len(points)}
    with run_writer.claim(folder, fingerprint=_digest(points), parts=1, facts=facts) as writer:
        writer.write_part(0, build_table(POINTS, len(points), columns), _layers(results, points))
        return writer.finish()


def _layers(results: Sequence[Measurement], points: Sequence[Point]) -> Iterator[pa.Table]:
    workloads = {point["workload_id"]: (result, point) for result, point in zip(results, points, strict=True)}
    for result, point in workloads.values():
        if point["tokens"]:
            sample = result.sample
            table = sample.model.cost_table(sample.batch, sample.recipe)
            totals = np.array([[statistic.total(sample.batch) for statistic in table.statistics]], float)
            workload = {name: point[name] for name in WORKLOAD}
            yield from layer_rows(table, totals * point["tokens"] / sample.tokens, workload)


def _digest(values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
