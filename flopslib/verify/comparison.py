"""Our count beside the trace, layer by layer."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from flopslib.errors import InputError
from flopslib.loading import load
from flopslib.lora import LoRA
from flopslib.step import Step
from flopslib.verify.real_model import Trace, text_settings, trace
from flopslib.verify.tracer import Kind
from flopslib.workload import Batch

MAX_SEQ_LEN = 16_384
"""Masks are read in full, so memory grows with the square."""
MAX_LAYERS, MAX_FRAMES = 1_000, 256
SHORT, MARGIN = 1024, 333
ROUNDING = 1e-12
"""Our layer table holds FLOPs as floats."""
PARAMETERS, TRAINABLE = "parameters", "trainable parameters"

Sums = Counter[tuple[int | None, str]]
_KINDS = {kind.value: kind for kind in Kind} | {"vision_attention_core": Kind.ATTENTION}


class Line(NamedTuple):
    """One quantity in each of some layers, or outside the layers if there are none."""

    layers: tuple[int, ...]
    quantity: str
    ours: int
    traced: int

    @property
    def holds(self) -> bool:
        return math.isclose(self.ours, self.traced, rel_tol=0 if self.quantity.endswith(PARAMETERS) else ROUNDING)


@dataclass(frozen=True)
class Comparison:
    lines: tuple[Line, ...]
    seq_len: int
    trace: Trace

    @property
    def differences(self) -> list[Line]:
        return [line for line in self.lines if not line.holds]


def compare(
    source: str | os.PathLike[str] | Mapping[str, Any],
    seq_len: int | None = None,
    *,
    images: Iterable[Sequence[int]] | None = None,
    lora: LoRA | None = None,
) -> Comparison:
    """Count one sequence both ways. `source` is a catalogue name, a file, a folder, a Hub id or a config's dict."""
    model, batch = load(source), Batch([1 if seq_len is None else seq_len], images)
    if model.own_count or not model.architecture:
        raise InputError(f"{model.name} brings its own count, which has no layers to compare.")
    tower, frames = model.architecture.vision, sum(grid[0] for grid in batch.images)
    if seq_len is None:
        seq_len = max(_past_the_windows(text_settings(source)), frames + (tower.tokens(batch) if tower else 0))
    if seq_len > MAX_SEQ_LEN or len(model.architecture.layers) > MAX_LAYERS or frames > MAX_FRAMES:
        raise InputError(
            f"A trace takes at most {MAX_SEQ_LEN:,} tokens, {MAX_LAYERS:,} layers and {MAX_FRAMES} frames."
        )
    step = model.estimate([seq_len], images=batch.images, lora=lora)
    real = trace(source, seq_len, batch.images, lora)
    ours, traced = _our_sums(step), _traced_sums(real)
    if lora:
        ours[None, TRAINABLE], traced[None, TRAINABLE] = step.trainable_parameters or 0, real.trainable_parameters
    return Comparison(_lines(ours, traced), seq_len, real)


def _past_the_windows(config: Mapping[str, Any]) -> int:
    """A length at which windows, chunks and indexers leave keys out, unless that is too long to trace."""
    spans = [config.get(key) or 0 for key in ("sliding_window", "attention_chunk_size", "index_topk", "indexer_budget")]
    spans.append((config.get("index_block_size") or 0) * (config.get("index_topk_blocks") or 0))
    return max([SHORT, *(span + MARGIN for span in spans if span + MARGIN <= MAX_SEQ_LEN)])


def _lines(ours: Sums, traced: Sums) -> tuple[Line, ...]:
    """Layers with the same figures share their lines."""
    keys = [key for key in traced | ours if traced[key] or ours[key]]
    by_layer: dict[int | None, list[tuple[str, int, int]]] = {}
    for layer, quantity in sorted(keys, key=lambda key: (key[0] is None, key[0], key[1] != PARAMETERS)):
        by_layer.setdefault(layer, []).append((quantity, ours[layer, quantity], traced[layer, quantity]))
    alike: dict[tuple[bool, tuple[tuple[str, int, int], ...]], list[int]] = {}
    for layer, figures in by_layer.items():
        alike.setdefault((layer is None, tuple(figures)), []).extend([] if layer is None else [layer])
    return tuple(Line(tuple(layers), *figure) for (_, figures), layers in alike.items() for figure in figures)


def _our_sums(step: Step) -> Sums:
    sums: Sums = Counter()
    for row in step.to_pandas().to_dict("records"):
        layer, kind = row["layer"], _KINDS.get(row["component"], Kind.WEIGHTS)
        sums[layer, PARAMETERS] += 0 if row["component"] == "lora" else int(row["parameters"])
        sums[layer, f"{kind}, forward"] += int(row["forward_flops"])
        sums[layer, f"{kind}, train"] += int(row["train_flops"])
    return sums


def _traced_sums(real: Trace) -> Sums:
    sums: Sums = Counter()
    for path, size in real.parameters.items():
        sums[real.layer_of(path), PARAMETERS] += size
    for work in real.works:
        layer = real.layer_of(work.module)
        sums[layer, f"{work.kind}, forward"] += work.forward_flops
        sums[layer, f"{work.kind}, train"] += work.train_flops
    return sums
