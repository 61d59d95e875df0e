"""A meter for any training loop."""

import math
import time
import warnings
from collections.abc import Iterable, Sequence
from typing import Unpack

from flopslib.hardware import TERA, Device, above_peak
from flopslib.integrations.local_device import local_device
from flopslib.loading import load
from flopslib.recipe import Recipe, RecipeKeywords
from flopslib.validation import Rate, Settings, Size


class _Arguments(Settings):
    devices: Size = 1
    seconds: Rate = 1


class Meter:
    """Adds up batches, and turns them into MFU. `devices` is how many devices share the batches that it is given."""

    def __init__(
        self,
        model: object,
        hardware: str | Device | None = None,
        devices: int = 1,
        precision: str = "bf16",
        **recipe: Unpack[RecipeKeywords],
    ) -> None:
        self.model, self.devices = load(model), _Arguments.read({"devices": devices}).devices
        self.recipe = Recipe.read(recipe)
        self._count = self.model.counter(self.recipe)
        device = local_device(hardware)
        self.peak_tflops = device.peak_tflops(precision)
        self._bf16_tflops = device.per_device("bf16_tflops") or math.nan
        self.reset()

    def reset(self) -> None:
        """Forget the batches and start the clock again, as after an evaluation or a save."""
        self.flops, self.tokens, self._start = 0, 0, time.perf_counter()

    def add(self, seq_lens: Iterable[int], images: Iterable[Sequence[int]] | None = None) -> None:
        """Count a batch or a micro batch, by its lengths without padding."""
        lengths = seq_lens.tolist() if hasattr(seq_lens, "tolist") else list(seq_lens)
        if images is None:
            self.flops += self._count(lengths)
        else:
            self.flops += self.model.train_flops(lengths, images=images, **vars(self.recipe))
        self.tokens += sum(lengths)

    def read(self, seconds: float | None = None) -> dict[str, float]:
        """The figures since the last reading or reset. Wait for the device first, or give the time yourself."""
        elapsed = (
            time.perf_counter() - self._start if seconds is None else _Arguments.read({"seconds": seconds}).seconds
        )
        tflops = self.flops / elapsed / self.devices / TERA
        figures = {
            "mfu": tflops / self.peak_tflops,
            "mfu_bf16": tflops / self._bf16_tflops,
            "tflops_per_device": tflops,
            "tokens_per_s_per_device": self.tokens / elapsed / self.devices,
            "peak_tflops": self.peak_tflops,
        }
        if figures["mfu"] > 1:
            warnings.warn(above_peak(figures["mfu"]), stacklevel=2)
        self.reset()
        return figures
