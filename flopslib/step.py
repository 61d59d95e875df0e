"""One counted step, and its utilisation of a device."""

import math
import warnings
from typing import TYPE_CHECKING, Any

from flopslib.count import evaluate
from flopslib.hardware import Device, above_peak, find_device, utilisation
from flopslib.recipe import Recipe
from flopslib.validation import Rate, Settings, Size
from flopslib.workload import Batch

if TYPE_CHECKING:
    import pandas as pd

    from flopslib.model import Model
    from flopslib.prediction import Prediction

FLOPS_COLUMNS = ("forward_flops", "train_flops", "hardware_flops")


class _Measurement(Settings):
    step_time_s: Rate
    devices: Size


class Step:
    """The cost of one optimizer step, over all devices."""

    def __init__(self, model: "Model", batch: Batch, recipe: Recipe) -> None:
        self.model, self.batch, self.recipe = model, batch, recipe
        self._table = table = model.cost_table(batch, recipe)
        self._totals = {statistic: statistic.total(batch) for statistic in table.statistics}
        self.tokens = batch.tokens
        self.trainable_parameters = model.trainable_parameters(recipe)
        self.flops_source = model.flops_source
        self.forward_flops = None if table.is_own_count else self._sum("forward_flops")
        self.train_flops = self._sum("train_flops")
        self.hardware_flops = self._sum("hardware_flops")

    def __repr__(self) -> str:
        return f"Step(tokens={self.tokens}, train_flops={self.train_flops}, flops_source={self.flops_source!r})"

    def _sum(self, column: str) -> int:
        return evaluate(self._table.folded(column), self._totals)

    def mfu(self, step_time_s: float, hardware: str | Device, devices: int, precision: str = "bf16") -> float:
        """Model FLOPs over the dense peak, for a measured step time and the world size."""
        return _measured(self.train_flops, step_time_s, hardware, devices, precision)

    def hfu(self, step_time_s: float, hardware: str | Device, devices: int, precision: str = "bf16") -> float:
        """As `mfu`, for the FLOPs that the kernels run."""
        return _measured(self.hardware_flops, step_time_s, hardware, devices, precision)

    def predict(
        self, hardware: str | Device, devices: int | str = "auto", precision: str = "bf16", **options: Any
    ) -> "Prediction":
        """Step time and memory, with this step as the global batch. See `flopslib.prediction.predict_step`."""
        from flopslib.prediction import predict_step

        return predict_step(self, hardware, devices, precision, **options)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each layer and component. `layer` is null outside the decoder layers."""
        import pandas as pd

        records = []
        for row in self._table.rows:
            flops = [float(evaluate(getattr(row, column), self._totals)) for column in FLOPS_COLUMNS]
            records += [(layer, row.component.value, row.parameters, *flops) for layer in row.layers or [None]]
        frame = pd.DataFrame(records, columns=["layer", "component", "parameters", *FLOPS_COLUMNS])
        frame = frame.astype({"layer": "Int64"}).sort_values("layer", kind="stable", ignore_index=True)
        return frame.assign(parameters=math.nan, forward_flops=math.nan) if self._table.is_own_count else frame


def _measured(flops: int, step_time_s: float, hardware: str | Device, devices: int, precision: str) -> float:
    given = _Measurement.read({"step_time_s": step_time_s, "devices": devices})
    share = utilisation(flops, given.step_time_s, given.devices, find_device(hardware).peak_tflops(precision))
    if share > 1:
        warnings.warn(above_peak(share), stacklevel=3)
    return share
