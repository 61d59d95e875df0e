"""A drop-in for `verl.utils.flops_counter.FlopsCounter`."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any, Unpack

from flopslib.errors import InputError
from flopslib.hardware import TERA, Device
from flopslib.integrations.local_device import local_device
from flopslib.loading import load
from flopslib.recipe import Recipe, RecipeKeywords
from flopslib.workload import Grid


class FlopsCounter:
    """It counts exactly. With `convention="verl"` it gives verl's own figures, for the models that verl knows."""

    def __init__(
        self,
        config: object,
        *,
        hardware: str | Device | None = None,
        precision: str = "bf16",
        **recipe: Unpack[RecipeKeywords],
    ) -> None:
        self.config, self._model, self._recipe = config, load(config), Recipe.read(recipe)
        self._count = self._model.counter(self._recipe)
        self._peak_tflops = local_device(hardware).peak_tflops(precision)

    def estimate_flops(
        self, batch_seqlens: Any, delta_time: float, images_seqlens: Iterable[int] | None = None, **kargs: object
    ) -> tuple[float, float]:
        """TFLOP/s over all devices, and the peak of one. `images_seqlens` has the patches of each frame."""
        try:
            flops = self._count(batch_seqlens)
        except InputError:
            # A row may be all padding.
            lengths = [length for length in batch_seqlens if length]
            flops = self._count(lengths) if lengths else 0
        if images_seqlens is not None:
            flops += self._tower_flops([int(patches) for patches in images_seqlens])
        return flops / TERA / delta_time, self._peak_tflops

    def _tower_flops(self, frames: list[int]) -> int:
        tower = self._model.architecture and self._model.architecture.vision
        if not (tower and frames):
            return 0
        lengths, grids = [sum(frames)], [_squarest_grid(patches, tower.merge) for patches in frames]
        return self._model.train_flops(lengths, images=grids, **vars(self._recipe)) - self._count(lengths)


@cache
def _squarest_grid(patches: int, merge: int) -> Grid:
    """verl does not pass an image's shape. Only a tower with windows depends on it, and only at the edges."""
    tokens = max(1, patches // merge**2)
    height = next(side for side in range(math.isqrt(tokens), 0, -1) if tokens % side == 0)
    return 1, height * merge, tokens // height * merge
