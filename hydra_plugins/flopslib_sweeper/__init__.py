"""The sharded sweeper. Every Hydra application imports this package, so it loads nothing of flopslib."""

from dataclasses import dataclass
from typing import Any

from hydra.core.plugins import Plugins
from hydra.core.utils import JobStatus
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


@dataclass
class ShardedSweeper(Sweeper):
    """Launches each pending shard of a `sweep.grid.job.Job`, where Hydra's own sweeper launches each point."""

    shard_size: int
    max_batch_size: int | None = None
    params: Any = None

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self.job: Any = task_function
        self.launcher = Plugins.instance().instantiate_launcher(hydra_context, task_function, config)

    def sweep(self, arguments: list[str]) -> None:
        """`arguments` select one point, from which each job composes its launcher's settings."""
        assert self.launcher
        jobs = [[*arguments, shard] for shard in self.job.pending()]
        at_once = self.max_batch_size or len(jobs) or 1
        for start in range(0, len(jobs), at_once):
            for result in self.launcher.launch(jobs[start : start + at_once], initial_job_idx=start):
                if result.status is JobStatus.FAILED:
                    # The public `return_value` raises this too, after printing a line of its own.
                    raise result._return_value
