"""Set-ups that each have their own model, as the rows of a table do."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from flopslib.hardware import utilisation
from flopslib.prediction.layout import Flags, Floats, Integers, Layout, Plan
from flopslib.prediction.machine import Machine
from flopslib.prediction.work import Work, work_of
from flopslib.recipe import Recipe
from flopslib.step import Step
from flopslib.workload import Batch

if TYPE_CHECKING:
    from flopslib.model import Model


class Setup(NamedTuple):
    model: "Model"
    recipe: Recipe
    seq_len: int
    global_batch: int
    machine: Machine
    layout: Layout

    def mfu(self, tokens_per_s_per_device: float) -> float:
        flops = Step(self.model, Batch([self.seq_len]), self.recipe).train_flops
        peak = self.machine.device.peak_tflops(self.machine.precision)
        return utilisation(flops, self.seq_len / tokens_per_s_per_device, 1, peak)


class Setups(NamedTuple):
    """The first arguments of `grid.evaluate`."""

    work: Floats
    row: Integers
    machines: list[Machine]
    machine: Integers
    plan: Plan

    @classmethod
    def of(cls, setups: Sequence[Setup]) -> Self:
        lengths: dict[tuple[Model, Recipe], dict[int, None]] = defaultdict(dict)
        for setup in setups:
            lengths[setup.model, setup.recipe][setup.seq_len] = None
        work = np.hstack([work_of(*task, [Batch([length]) for length in own]) for task, own in lengths.items()])
        rows = {key: row for row, key in enumerate((*task, n) for task, own in lengths.items() for n in own)}
        machines = {machine: index for index, machine in enumerate(dict.fromkeys(setup.machine for setup in setups))}
        layouts, batches = [setup.layout for setup in setups], [setup.global_batch for setup in setups]
        return cls(
            work,
            np.array([rows[setup[:3]] for setup in setups]),
            list(machines),
            np.array([machines[setup.machine] for setup in setups]),
            Plan.of(layouts, np.arange(len(setups)), batches),
        )

    @property
    def own_work(self) -> Work:
        return Work(*self.work.take(self.row, axis=1))

    def rates(self, columns: dict[str, Any]) -> Floats:
        """Tokens per second and device, from what `grid.evaluate` made of these set-ups."""
        rates: Floats = self.plan.global_batch * self.own_work.tokens / columns["devices"] / columns["step_time_s"]
        return rates

    def only(self, chosen: Flags) -> Self:
        plan = Plan(*(field[chosen] for field in self.plan))
        return self._replace(row=self.row[chosen], machine=self.machine[chosen], plan=plan)
