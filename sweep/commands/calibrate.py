"""Fit the predictor to measured runs, and write a profile for `calibration=` and `sweep predict --profile`."""

import argparse
from pathlib import Path

import numpy as np
from rich import box
from rich.table import Table

from flopslib.config_files import is_yaml
from flopslib.errors import InputError
from flopslib.prediction import load_profile
from flopslib.prediction.calibration import UNFITTED, Calibration, calibrate
from flopslib.prediction.layout import Floats
from sweep.console import out
from sweep.own_files import MARK, write_own_files
from sweep.setups import measured_runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="as for `sweep predict`, with the measured speeds")
    parser.add_argument(
        "--output", type=Path, metavar="YAML", default=Path("profile.yaml"), help="default: %(default)s"
    )
    parser.add_argument("--from-scratch", action="store_true", help="forget the runs behind the bundled constants")


def run(args: argparse.Namespace) -> int:
    if not is_yaml(args.output):
        raise InputError(f"A profile is a YAML file, so it cannot be named {args.output.name}.")
    runs, rates, unfit = measured_runs(args.table)
    result = calibrate(runs, rates, UNFITTED if args.from_scratch else load_profile())
    write_own_files(args.output.parent, {args.output.name: f"# {MARK}\n{result.profile.to_yaml()}"})
    out.print(_errors(result))
    skipped = f", without {unfit} flagged or predicted" if unfit else ""
    out.print(f"Runs fitted: {len(runs)}{skipped}. Profile: {args.output}", soft_wrap=True)
    return 0


def _errors(result: Calibration) -> Table:
    columns = {"before": result.before, "fitted": result.fitted, "cross-validated": result.left_out}
    shown = {name: ratios for name, ratios in columns.items() if ratios is not None}
    table = Table("kind", "runs", *shown, box=box.SIMPLE, caption="Error in speed: median / 90th percentile")
    for kind in sorted(set(result.kinds)):
        chosen = np.array(result.kinds) == kind
        table.add_row(kind, str(chosen.sum()), *(_spread(ratios[chosen]) for ratios in shown.values()))
    return table


def _spread(ratios: Floats) -> str:
    errors = np.abs(ratios - 1)
    return f"{np.median(errors):.1%} / {np.quantile(errors, 0.9, method='inverted_cdf'):.1%}"
