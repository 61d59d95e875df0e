"""Write one report from stored runs, predicted or measured."""

import argparse
from pathlib import Path

from sweep.report import publish
from sweep.run_writer import new_folder
from sweep.store import open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run's folder")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="default: the folder of a single run, or a new one in outputs/"
    )


def run(args: argparse.Namespace) -> int:
    runs = list({run.folder.resolve(): run for run in map(open_run, args.runs)}.values())
    folder = args.output or (runs[0].folder if len(runs) == 1 else new_folder())
    publish(runs, folder.expanduser())
    return 0
