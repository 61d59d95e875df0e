"""One run of a grid: plan, claim the folder, launch the jobs, report."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, open_dict

from flopslib.errors import InputError, unknown
from flopslib.validation import Settings, Size
from sweep.console import err
from sweep.grid.axes import quoted
from sweep.grid.composer import explained, resolved
from sweep.grid.job import Job
from sweep.grid.options import digest
from sweep.grid.provenance import config_text, facts, source_digest
from sweep.grid.request import Request
from sweep.report import publish
from sweep.run_writer import RunWriter, claim, new_folder
from sweep.schema import FAILED
from sweep.store import MAX_PARTS, Run

SWEEPERS = {"ShardedSweeper": "sharded", "BasicSweeper": "basic"}


class _Sharding(Settings):
    shard_size: Size


def run_grid(request: Request, flags: Sequence[str]) -> int:
    plan, config = request.plan(), request.first
    shard_size = _shard_size(config)
    parts = -(-len(plan) // (shard_size or 1))
    if parts > MAX_PARTS:
        raise InputError(
            f"This would be {parts:,} jobs; the limit is {MAX_PARTS:,}. Use larger hydra.sweeper.shard_size."
        )
    chosen_folder = resolved(config.hydra.sweep, "dir")
    folder = Path(str(chosen_folder)).expanduser() if chosen_folder else new_folder()
    fingerprint = digest(plan.digest(), shard_size, source_digest())
    with claim(folder, fingerprint=fingerprint, parts=parts, facts=facts(request, plan, flags)) as writer:
        writer.write_text("config.yaml", config_text(plan))
        if request.hurried and any(layout.is_open for layout in plan.specs("parallel")):
            err.print(
                "This grid is large, so it takes search=quick. For the very best layouts add search=exact.",
                soft_wrap=True,
            )
        with _progress(writer):
            arguments = [axis.override(0 if shard_size else None) for axis in request.axes]
            _launch(request, Job(plan, writer, shard_size or 1), arguments)
        run = writer.finish()
        publish([run], folder)
    return _exit_status(run)


def _shard_size(config: DictConfig) -> int | None:
    """None under Hydra's basic sweeper."""
    name = config.hydra.sweeper._target_.rpartition(".")[2]
    if name not in SWEEPERS:
        raise unknown("sweeper", name, SWEEPERS.values())
    given = config.hydra.sweeper.get("shard_size")
    return None if SWEEPERS[name] == "basic" else _Sharding.read({"shard_size": given}, "hydra.sweeper.").shard_size


def _launch(request: Request, job: Job, arguments: list[str]) -> None:
    config, folder = request.first, str(job.writer.folder).replace("${", r"\${")
    with open_dict(config):
        config.hydra.sweep.dir, config.hydra.sweeper.params = folder, None
        config.hydra.overrides.hydra.append(f"hydra.sweep.dir={quoted(folder)}")
    callbacks = Callbacks(config)
    callbacks.on_multirun_start(config=config, config_name=request.composer.config_name)
    context = HydraContext(request.composer.loader, callbacks)
    with explained():
        sweeper = Plugins.instance().instantiate_sweeper(hydra_context=context, task_function=job, config=config)
    try:
        sweeper.sweep(arguments)
    except Exception as error:  # Each launcher has its own errors for a lost worker.
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        resume = f"Run the command again with hydra.sweep.dir={shlex.quote(str(job.writer.folder))} to do the rest."
        raise InputError(
            f"{len(job.pending())} of {job.writer.parts} shards are missing ({cause}). {resume}"
        ) from error
    callbacks.on_multirun_end(config=config, config_name=request.composer.config_name)


@contextmanager
def _progress(writer: RunWriter) -> Iterator[None]:
    """Count the parts on disk, which works whichever machine writes them."""
    if writer.parts == 1 or not err.is_terminal:
        yield
        return
    from rich.live import Live
    from rich.progress import Progress

    bar = Progress(console=err)
    task = bar.add_task("Shards", total=writer.parts)

    def updated() -> Progress:
        bar.update(task, completed=writer.parts - len(writer.missing_parts()))
        return bar

    with Live(get_renderable=updated, console=err, transient=True):
        yield


def _exit_status(run: Run) -> int:
    if not any(FAILED in part["status"].chunk(0).dictionary.to_pylist() for part in run.batches("points", ["status"])):
        return 0
    points = run.table("points", ["status", "model", "reason"]).to_pandas()
    if (failed := points[points.status == FAILED]).empty:
        return 0
    first = failed.iloc[0]
    err.print(f"sweep: {len(failed):,} points failed. First, {first.model}: {first.reason}", soft_wrap=True)
    return 1
