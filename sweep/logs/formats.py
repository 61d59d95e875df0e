"""Recognising what a file is, and finding the runs in files and folders."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from flopslib.errors import InputError
from sweep.logs.events import Events
from sweep.logs.history import History, best_history
from sweep.logs.readers import (
    exports,
    huggingface,
    json_lines,
    maxtext,
    megatron,
    nemo,
    run_table,
    tensorboard,
    torchtitan,
    verl,
)
from sweep.logs.text import Cue, blocks
from sweep.tables import Table, column_key

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
NOT_A_LOG = (
    "It has no step with a time in a known format. These are read, as UTF-8: logs of Megatron-LM, Megatron-Bridge, "
    "NeMo, verl, MaxText, torchtitan and the Hugging Face Trainer, W&B and TensorBoard files, and tables of runs."
)


@dataclass
class Log:
    """One run. A file that cannot be read has the error in place of a history."""

    source: str
    format: str
    trainer: str
    history: History | InputError
    is_one_of_many: bool = False


class Format(NamedTuple):
    name: str
    trainer: str
    signs: tuple[Cue, ...]
    readings: Callable[[Path], Sequence[Events]]
    """The ways to read it, best first."""


def _megatron(path: Path) -> Sequence[Events]:
    return megatron.read(path), megatron.read(path, numbered=False)


def _json_lines(path: Path) -> Sequence[Events]:
    return json_lines.read(path), json_lines.read(path, wall_clock=True)


def _trainer_state(path: Path) -> Sequence[Events]:
    state = huggingface.load_state(path)
    return huggingface.read_state(state), huggingface.read_state_summary(state)


def _trainer_console(path: Path) -> Sequence[Events]:
    return huggingface.read_console(path), huggingface.read_bar(path), huggingface.read_console_summary(path)


def _only(read: Callable[[Path], Events]) -> Callable[[Path], Sequence[Events]]:
    return lambda path: [read(path)]


BY_STEPS = (
    # Its last line holds a Trainer's `log_history`.
    Format("ms_swift", "huggingface", (json_lines.SWIFT,), _only(json_lines.read_elapsed)),
    Format("hf_trainer_state", "huggingface", (huggingface.STATE,), _trainer_state),
    Format("verl_console", "", (verl.SIGN,), _only(verl.read)),
    Format("megatron_bridge", "megatron-bridge", (megatron.STEP_TIME,), _megatron),
    Format("megatron", "megatron", (megatron.ITERATION,), _megatron),
    Format("nemo2", "nemo", (nemo.TRAINING,), _only(nemo.read)),
    Format("nemo_automodel", "automodel", (nemo.AUTOMODEL,), _only(nemo.read_automodel)),
    Format("maxtext", "maxtext", (maxtext.COMPLETED,), _only(maxtext.read)),
    Format("torchtitan", "torchtitan", (torchtitan.STEP_LINE,), _only(torchtitan.read)),
    Format("verl_jsonl", "", (json_lines.VERL,), _json_lines),
    Format("maxtext_metrics", "maxtext", (json_lines.MAXTEXT,), _json_lines),
    Format("llama_factory", "huggingface", (json_lines.LLAMA_FACTORY,), _only(json_lines.read_elapsed)),
    Format("hf_console", "huggingface", (huggingface.ROW, huggingface.HEADER), _trainer_console),
)
# Other formats hold these signs too, so they count only where the whole file has no better one.
BY_HINTS = (
    Format("megatron", "megatron", (megatron.HEADER,), _megatron),
    Format("json_lines", "", (json_lines.ANY,), _json_lines),
)


def find_logs(paths: Sequence[Path], metric: str | None) -> list[Log]:
    files = list(dict.fromkeys(file for path in paths for file in _files(path)))
    logs, event_files = [], defaultdict(list)
    for file in files:
        if "tfevents" in file.name:
            event_files[file.parent].append(file)
        else:
            logs += _or_error(file, partial(_read_file, file, metric))
    for folder, launches in event_files.items():
        logs += _or_error(folder, partial(_read_event_files, folder, launches, len(event_files) > 1))
    return _join_nodes(logs)


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} is not a file or a folder." if path.exists() else f"{path} does not exist.")
    found = [*path.glob("trainer_state.json")] or sorted(path.rglob("*tfevents*"))
    if not (found := [file for file in found or path.glob("*.parquet") if file.is_file()]):
        raise InputError(f"{path} has no TensorBoard event files and no trainer_state.json. Name the logs in it.")
    return found


def _or_error(path: Path | str, read: Callable[[], Iterator[Log]]) -> list[Log]:
    try:
        return list(read())
    except InputError as error:
        return [Log(str(path), "", "", error)]


def _read_event_files(folder: Path, files: list[Path], is_one_of_many: bool) -> Iterator[Log]:
    history = best_history(tensorboard.read(files), tensorboard.read(files, wall_clock=True))
    yield Log(str(folder), "tensorboard", "", history, is_one_of_many)


def _read_file(path: Path, metric: str | None) -> Iterator[Log]:
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    found = None if is_table else _recognise(islice(blocks(path), 1), BY_STEPS)
    if not found and (table := _as_table(path, is_table)):
        yield from _read_table(table, metric)
        return
    if not (found := found or _recognise(blocks(path), BY_STEPS) or _recognise(islice(blocks(path), 16), BY_HINTS)):
        raise InputError(NOT_A_LOG)
    yield Log(str(path), found.name, found.trainer, best_history(*found.readings(path)))


def _recognise(text: Iterator[str], formats: Sequence[Format]) -> Format | None:
    matching = (one for block in text for one in formats if any(any(sign.matches(block)) for sign in one.signs))
    return next(matching, None)


def _as_table(path: Path, must_be: bool) -> Table | None:
    def is_column(header: str) -> bool:
        return exports.is_column(header) or column_key(header) in run_table.COLUMNS

    try:
        table = Table(path, is_column)
    except InputError as error:
        if must_be:
            raise InputError(f"{error} A table needs a time: one of {', '.join(run_table.TIMES)}.") from None
        return None
    return table if must_be or sum(map(is_column, table.header)) > 1 else None


def _read_table(table: Table, metric: str | None) -> Iterator[Log]:
    path = table.path
    if not exports.has_steps(table):
        for name, events in run_table.read(path):
            yield from _or_error(name, partial(_read_row, name, events))
        return
    runs, launch = exports.runs(table, metric), exports.launch(table)
    shared = exports.rows_by_run(table, runs) if len(runs) > 1 else {}
    kind = "tensorboard_csv" if "value" in map(column_key, table.header) else "wandb_csv"
    for run, columns in runs.items():
        readings = (
            exports.read(columns, iter(shared[run]) if shared else exports.rows(table, columns), wall_clock, kind)
            for wall_clock in (False, True)
        )
        history = best_history(*(chain([launch], events) for events in readings))
        yield Log(f"{path}: {run}" if run else str(path), kind, "", history, bool(shared))


def _read_row(name: str, events: Events) -> Iterator[Log]:
    yield Log(name, "table", "", History.of(events))


def _join_nodes(logs: list[Log]) -> list[Log]:
    """Megatron prints its settings on the first node and its steps on the last. One such pair is one run."""
    nodes = [(log, log.history) for log in logs if "megatron" in log.format and isinstance(log.history, History)]
    first = [(log, history) for log, history in nodes if "seq_len" in history.launches[-1]]
    last = [history for _, history in nodes if "seq_len" not in history.launches[-1] and history.records]
    if len(first) != 1 or len(last) != 1 or any(r.global_batch > 0 for r in first[0][1].records.values()):
        return logs
    # These are the last launch's settings, and say nothing of earlier ones.
    last[0].launches.append(first[0][1].launches[-1])
    return [log for log in logs if log is not first[0][0]]
