"""What a Hydra job does. A launcher sends this to its workers, which share only the run's folder."""

from dataclasses import dataclass

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from sweep.grid.composer import resolved
from sweep.grid.evaluate import Shard
from sweep.grid.factor import Factor
from sweep.grid.plan import Plan
from sweep.run_writer import RunWriter

SHARD_KEY = "shard"


@dataclass(frozen=True)
class Job:
    plan: Plan
    writer: RunWriter
    shard_size: int

    def pending(self) -> list[str]:
        """An override for each shard that is still to do."""
        return [f"++{SHARD_KEY}={part}" for part in self.writer.missing_parts()]

    def __call__(self, config: DictConfig) -> None:
        sharded = SHARD_KEY in config
        part = config[SHARD_KEY] if sharded else HydraConfig.get().job.num
        points = range(len(self.plan))[part * self.shard_size : (part + 1) * self.shard_size]
        plan, own_points = (self.plan, points) if sharded else (self._composed_plan(config, points), range(1))
        shard = Shard(plan, own_points, points.start, self.plan.introduces_workload(points))
        self.writer.write_part(part, *shard.tables())

    def _composed_plan(self, config: DictConfig, point: range) -> Plan:
        """Under Hydra's own sweeper a job is one point, with the values that Hydra composed for it."""
        factors = {}
        for section, table in self.plan.sections.items():
            planned = table.settings[self.plan.chosen(section, point)[0]]
            factors[section] = Factor(
                (), [planned._replace(value=resolved(config, section) if section in config else None)]
            )
        return Plan.read(factors, [])
