"""One run of a grid: plan, claim the folder, launch the jobs, report."""

import json
import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf, open_dict

import flopslib
import sweep
from flopslib.errors import InputError, unknown
from flopslib.validation import Settings, Size
from sweep.console import err
from sweep.grid.axes import Axis, merged, quoted
from sweep.grid.composer import Composer, explained, resolved
from sweep.grid.factor import factor, referenced_sections
from sweep.grid.job import Job
from sweep.grid.options import READERS, digest
from sweep.grid.plan import Plan
from sweep.report import publish
from sweep.run_writer import RunWriter, claim, new_folder
from sweep.schema import FAILED
from sweep.store import MAX_PARTS, Run

SWEEPERS = {"ShardedSweeper": "sharded", "BasicSweeper": "basic"}
MOST_EXACT_SEARCHES = 20_000
FOLDER_KEYS = ("hydra.sweep.dir", "hydra.run.dir")


class _Sharding(Settings):
    shard_size: Size


class Request:
    """The command line and the experiment's `hydra.sweeper.params` as one grid."""

    def __init__(self, composer: Composer, overrides: Sequence[str]) -> None:
        self.composer, self.typed = composer, list(overrides)
        typed = merged(composer.axes(overrides))
        self.first = composer.compose([axis.override(0) for axis in typed])
        params = OmegaConf.select(self.first, "hydra.sweeper.params") or {}
        for axis in (axis for axis in typed if axis.is_group and len(axis) > 1):
            for option in (option for option in axis.values if composer.sweeper_params(axis.key, option)):
                raise InputError(
                    f"{axis.key}={option} is a grid of its own. Run it alone, and join runs with `sweep report`."
                )
        with explained():
            axes = merged([*composer.axes([f"{key}={value}" for key, value in params.items()]), *typed])
        is_large = math.prod(map(len, axes)) > MOST_EXACT_SEARCHES
        self.hurried = is_large and self.first.get("search") is None and "search" not in params
        if self.hurried:
            # As an override it becomes part of each row's command.
            axes += composer.axes(["search=quick"])
        self.hydra_axes = [axis for axis in axes if axis.section == "hydra"]
        self.axes = [axis for axis in axes if axis.section != "hydra"]
        self.overrides = [axis.override(0) for axis in axes]
        if params or self.hurried:
            self.first = composer.compose(self.overrides)

    def plan(self) -> Plan:
        factors = factor(self.composer, [*self.axes, *self.hydra_axes], self.first)
        if strays := factors.keys() - READERS.keys():
            # A key of the user's own is welcome where an interpolation reads it.
            for key in sorted(strays - referenced_sections(self.composer, self.axes)):
                raise _unknown_key(key, factors[key].settings[0].value, self.first)
        return Plan.read(factors, [len(axis) for axis in self.axes])


def _unknown_key(key: str, value: Any, config: DictConfig) -> InputError:
    inner = (f"{name}.{inner!s}" for name in READERS if OmegaConf.is_dict(config.get(name)) for inner in config[name])
    typed = f"{key}.{next(iter(value))}" if isinstance(value, dict) and value else key
    return unknown("key", typed, [*READERS, "experiment", *inner])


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
    fingerprint = digest(plan.digest(), shard_size, _source_digest())
    with claim(folder, fingerprint=fingerprint, parts=parts, facts=_facts(request, plan, flags)) as writer:
        writer.write_text("config.yaml", _config_text(plan))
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


def _source_digest() -> str:
    """Parts that different code wrote must not mix, even under one version number."""
    folders = (Path(str(package.__file__)).parent for package in (flopslib, sweep))
    return digest([path.read_text("utf-8") for folder in folders for path in sorted(folder.rglob("*.py"))])


def _facts(request: Request, plan: Plan, flags: Sequence[str]) -> dict[str, Any]:
    def by_label(section: str) -> Mapping[str, Any]:
        options = plan.sections[section].options
        return {" ".join(filter(None, (o.columns[section], o.columns[f"{section}_edits"]))): o for o in options}

    models = by_label("model")
    published = {label: option.spec.entry.published_parameters for label, option in models.items()}
    typed = (line for line in request.typed if line.partition("=")[0].lstrip("+") not in FOLDER_KEYS)
    return {
        "command": shlex.join(["sweep", *flags, *typed]),
        "points": len(plan),
        "digests": {
            "models": {label: option.digest for label, option in models.items()},
            "hardware": {label: option.digest for label, option in by_label("hardware").items()},
            "calibration": plan.sections["calibration"].options[0].digest,
        },
        # A published size says nothing about an edited model.
        "published_parameters": {k: v for k, v in published.items() if v and not models[k].columns["model_edits"]},
        "grid": {"flags": list(flags), "axes": [_typed_values(axis) for axis in request.axes]},
    }


def _typed_values(axis: Axis) -> list[str]:
    return [axis.override(place).removeprefix("++") for place in range(len(axis))]


def _config_text(plan: Plan) -> str:
    lines = ["# Each distinct resolved value of each section. run.json has the command."]
    for section, table in plan.sections.items():
        lines += [f"{section}:", *(f"  - {json.dumps(setting.value, default=str)}" for setting in table.settings)]
    return "\n".join(lines) + "\n"


def _exit_status(run: Run) -> int:
    import pyarrow.compute as pc

    failed = [
        batch.filter(pc.field("status") == FAILED) for batch in run.batches("points", ["status", "model", "reason"])
    ]
    if first := next((batch.slice(0, 1).to_pylist()[0] for batch in failed if len(batch)), None):
        err.print(
            f"sweep: {sum(map(len, failed)):,} points failed. First, {first['model']}: {first['reason']}",
            soft_wrap=True,
        )
    return int(first is not None)
