"""The MFU of runs that exist: from trainers' logs, TensorBoard or W&B files, or a table of runs."""

import argparse
import io
import json
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path

from flopslib.errors import InputError
from sweep.console import err, out
from sweep.lengths import read_lengths
from sweep.logs.display import print_details, print_overview
from sweep.logs.formats import Log, find_logs
from sweep.logs.measurement import Measurement, measure
from sweep.logs.settings import Options, option
from sweep.logs.steady import NoTimeError
from sweep.logs.stored import point_of, store
from sweep.report import publish
from sweep.run_writer import new_folder

MOST_DETAILED = 4
SETTINGS = {
    "model": "a catalogue name, a config.json, its folder or a Hub id",
    "hardware": "a device's id, its driver's name or a YAML file",
    "devices": "the world size",
    "seq_len": "tokens in a sequence",
    "global_batch": "sequences in an optimizer step",
    "precision": "default: the log's, or bf16",
    "peak_tflops": "the dense peak of one device, in place of the catalogue's",
    "lora_rank": "count LoRA of this rank; 0 for full training",
    "lora_targets": "module names with commas between; default: all-linear",
    "mtp_layers": "multi-token prediction passes",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG_OR_TABLE", help="a file, or a folder of event files")
    group = parser.add_argument_group("settings", "Needed only where the log lacks them. An option wins over the log.")
    for name, text in SETTINGS.items():
        group.add_argument(option(name), metavar=name.rpartition("_")[2].upper(), help=text)
    group.add_argument("--lengths", type=Path, metavar="FILE", help="real document lengths, to count attention on")
    group.add_argument("--metric", help="what the Value column of a TensorBoard download holds, such as step_time_s")
    parser.add_argument("--json", action="store_true", help="print a list with an object for each run")
    parser.add_argument("--output", type=Path, metavar="DIR", help="the run's folder; default: a new one in outputs/")


def run(args: argparse.Namespace) -> int:
    typed = {name: value for name in SETTINGS if (value := getattr(args, name)) is not None}
    options = Options.read(typed | {"lengths": read_lengths(args.lengths) if args.lengths else ()})
    results, problems = _measure_all(find_logs(args.logs, args.metric), options)
    if results:
        points = [point_of(result) | {"point": number} for number, result in enumerate(results)]
        is_detailed = not args.json and len(results) <= MOST_DETAILED
        for result, point in zip(results, points, strict=True):
            if is_detailed:
                print_details(result, point)
            for note in [] if is_detailed else result.notes:
                err.print(f"{result.log.source}: {note}", soft_wrap=True)
        if args.json:
            print(json.dumps(points, indent=1))
        elif len(results) > 1:
            print_overview(results, points)
        folder = args.output or new_folder()
        stored = store(results, points, folder, shlex.join(["sweep", *sys.argv[1:]]))
        with redirect_stdout(io.StringIO()):
            publish([stored], folder)
        (err if args.json else out).print(f"Report: {folder / 'report.html'}", soft_wrap=True)
    if problems or not results:
        raise InputError("\n".join(problems) or "There is no run with a time in these files.")
    return 0


def _measure_all(logs: list[Log], options: Options) -> tuple[list[Measurement], list[str]]:
    """One bad log does not cost the results of the others."""
    results, problems = [], []
    for log in logs:
        try:
            results.append(measure(log, options))
        except InputError as error:
            message = str(error) if str(error).startswith(log.source) else f"{log.source}: {error}"
            if log.is_one_of_many and isinstance(error, NoTimeError):
                err.print(f"Left out {message}", soft_wrap=True)
            else:
                problems.append(message)
    return results, problems
