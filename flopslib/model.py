"""A loaded model, and the calls that count a step of it."""

from collections.abc import Iterable, Sequence

from flopslib.architecture import Architecture
from flopslib.count import CostTable, count
from flopslib.errors import InputError, about, unknown
from flopslib.lora import LoRA
from flopslib.own_count import OwnCount
from flopslib.step import Step
from flopslib.workload import Batch

CONVENTIONS = ("exact",)
MAX_PARAMETERS = 10**18


class Model:
    """What `flopslib.load` returns. Only a model with its own count may lack an architecture."""

    def __init__(self, name: str, family: str, architecture: Architecture | None, own_count: OwnCount | None) -> None:
        self.name = name
        self.family = family
        self.architecture = architecture
        self.own_count = own_count
        self._tables: dict[tuple[LoRA | None, bool], CostTable] = {}
        self.parameters = self._parameters("parameters", None)
        self.active_parameters = self._parameters("active_parameters", None)
        if (self.parameters or 0) > MAX_PARAMETERS:
            raise InputError(f"It has {self.parameters:.1e} parameters; the limit is {MAX_PARAMETERS:.0e}.")

    def __repr__(self) -> str:
        return f"Model({self.name!r}, family={self.family!r}, parameters={self.parameters}, {self.flops_source})"

    @property
    def flops_source(self) -> str:
        """Who counts: "flopslib", or "own:" and the name of the model's function."""
        return f"own:{self.own_count.name}" if self.own_count else "flopslib"

    def trainable_parameters(self, lora: LoRA | None = None) -> int | None:
        return self._parameters("trainable_parameters", lora)

    def train_flops(
        self, seq_lens: Iterable[int], *, images: Iterable[Sequence[int]] | None = None, lora: LoRA | None = None
    ) -> int:
        """Forward and backward FLOPs of one batch: the same as `estimate(...).train_flops`, and quicker."""
        batch, flops = Batch(seq_lens, images), 0
        for statistic, coefficient in self.cost_table(batch, lora).train_terms:
            flops += coefficient * statistic.total(batch)
        return flops

    def estimate(
        self,
        seq_lens: Iterable[int],
        *,
        images: Iterable[Sequence[int]] | None = None,
        lora: LoRA | None = None,
        mtp_layers: int = 0,
        convention: str = "exact",
    ) -> Step:
        """Count one step. `seq_lens` has a length for each document, image tokens included."""
        if convention not in CONVENTIONS:
            raise unknown("convention", convention, CONVENTIONS)
        if mtp_layers != 0:
            raise InputError("Multi-token prediction cannot be counted: mtp_layers must be 0.")
        batch = Batch(seq_lens, images)
        return Step(self.cost_table(batch, lora), batch, self.trainable_parameters(lora), self.flops_source)

    def cost_table(self, batch: Batch, lora: LoRA | None) -> CostTable:
        """The coefficients that apply to `batch`."""
        if self.own_count:
            return self.own_count.table()
        assert self.architecture
        if batch.images:
            with about(self.name):
                if self.architecture.vision is None:
                    raise InputError("It has no vision tower, so it cannot take images.")
                self.architecture.vision.check(batch)
        return self._counted(self.architecture, lora, bool(batch.images))

    def _counted(self, architecture: Architecture, lora: LoRA | None, has_images: bool) -> CostTable:
        table = self._tables.get((lora, has_images))
        if table is None:
            with about(self.name):
                table = self._tables[lora, has_images] = count(architecture, lora, has_images)
        return table

    def _parameters(self, column: str, lora: LoRA | None) -> int | None:
        return self._counted(self.architecture, lora, False).total(column) if self.architecture else None
