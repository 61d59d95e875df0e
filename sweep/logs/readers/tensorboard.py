"""TensorBoard's event files."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sweep.logs.events import Events, Launch
from sweep.logs.readers.metrics import QUANTITIES, Metrics

MAX_EVENT_BYTES = 2**16
"""Longer events hold images, histograms or text, and are skipped unread."""
_LENGTH, _CHECKSUM_BYTES = struct.Struct("<Q4x"), 4
# Megatron's `... vs samples` tags have another kind of step, so they cannot even mark one.
_LOSSES = ("lm loss", "train/loss", "reduced_train_loss", "learning/loss", "loss_metrics/global_avg_loss", "loss")


def read(paths: Sequence[Path], wall_clock: bool = False) -> Events:
    """Each file is a launch. Their names start with their time."""
    for path in sorted(paths):
        yield Launch()
        yield from Metrics(wall_clock).read(_scalars(path))


def _scalars(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    from google.protobuf.message import DecodeError
    from tensorboardX.proto.event_pb2 import Event

    for data in _frames(path):
        try:
            event = Event.FromString(data)
        except DecodeError:
            return
        for value in event.summary.value:
            if QUANTITIES.get(value.tag) == "evaluated":
                yield event.step, {value.tag: _scalar(value)}  # Its stamp is not the end of a training step.
            elif value.tag in QUANTITIES or value.tag in _LOSSES:
                yield event.step, {value.tag: _scalar(value), "wall_time": event.wall_time}


def _frames(path: Path) -> Iterator[bytes]:
    """A file is a row of length, checksum, data and checksum. A killed job cuts the last one."""
    size = path.stat().st_size
    with path.open("rb") as file:
        while len(head := file.read(_LENGTH.size)) == _LENGTH.size:
            (length,) = _LENGTH.unpack(head)
            if (end := file.tell() + length + _CHECKSUM_BYTES) > size:
                return
            if length <= MAX_EVENT_BYTES:
                yield file.read(length)
            file.seek(end)


def _scalar(value: Any) -> float | None:
    """TensorFlow 2, and PyTorch with `new_style`, write a scalar as a tensor."""
    if not value.HasField("tensor"):
        return float(value.simple_value)
    tensor, code = value.tensor, {4: "<f", 8: "<d"}.get(len(value.tensor.tensor_content))
    numbers = struct.unpack(code, tensor.tensor_content) if code else [*tensor.float_val, *tensor.double_val]
    return numbers[0] if numbers else None
