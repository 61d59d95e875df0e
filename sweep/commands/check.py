"""Test a run and compare it with a baseline. Exits 0 for a pass, 1 for a difference, 2 for a broken or empty run."""

import argparse
import math
from pathlib import Path

from flopslib.errors import InputError, about
from sweep.check import baseline, invariants, output
from sweep.check.compare import compare
from sweep.check.result import Result, Violation
from sweep.console import err
from sweep.store import MANIFEST, open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=_folder, metavar="RUN", help="a run's folder")
    parser.add_argument("--baseline", type=_folder, metavar="RUN", help="an earlier run, or an accepted baseline")
    parser.add_argument("--accept", action="store_true", help="make RUN the baseline, if its invariants hold")
    parser.add_argument(
        "--tolerance", type=_share, default=0.01, help="for times, MFU and memory (default: 0.01, or 1%%)"
    )
    parser.add_argument("--output", type=_folder, metavar="DIR", help="for check.xml, .md and .json (default: RUN)")


def _folder(text: str) -> Path:
    return Path(text).expanduser()


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 <= share < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no share below 1. Write it as 0.05 or 5%.")
    return share


def run(args: argparse.Namespace) -> int:
    if args.accept:
        if not args.baseline:
            raise InputError("--accept needs --baseline, the folder to write.")
        baseline.check_replaceable(args.baseline)
    result = Result(str(args.run), args.baseline and str(args.baseline))
    try:
        _check(args, result)
    except InputError as error:
        # CI reads the files, so they must say this too, and not what an earlier check found.
        result.violations.append(Violation(invariants.COMPLETE, None, str(error)))
    folder = args.output or (args.run if (args.run / MANIFEST).is_file() else None)
    if folder:
        output.write_files(result, folder)
    output.print_result(result, folder)
    if args.accept and not result.accepted:
        err.print("sweep: Not accepted: a baseline must hold the invariants.")
    return result.status


def _check(args: argparse.Namespace, result: Result) -> None:
    checked = open_run(args.run)
    result.violations = invariants.violations(checked)
    result.points = checked.manifest["points"]
    if args.baseline and baseline.is_vacant(args.baseline):
        if not args.accept:
            raise InputError(f"There is no baseline in {args.baseline}. To make this run the first, add --accept.")
    elif args.baseline:
        with about("The baseline cannot be used"):
            earlier = open_run(args.baseline)
            invariants.require_points(earlier)
            result.changes, result.compared = compare(earlier, checked, args.tolerance), True
    if args.accept and not result.violations:
        baseline.accept(checked, args.baseline)
        result.accepted = True
