"""Fit the predictor's constants to measured runs, and write a profile for `profile=` and `sweep predict --profile`."""

import argparse
from pathlib import Path

import numpy as np
from rich import box
from rich.table import Table

from flopslib.errors import InputError
from flopslib.prediction import load_profile
from flopslib.prediction.calibration import UNFITTED, Calibration, calibrate
from flopslib.prediction.layout import Floats
from sweep.console import out
from sweep.own_files import MARK, write_own_files
from sweep.schema import PREDICTED
from sweep.setups import measured_rate, rows_of, setup_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="as for `sweep predict`, with the measured speeds")
    parser.add_argument(
        "--output", type=Path, metavar="YAML", default=Path("profile.yaml"), help="default: %(default)s"
    )
    parser.add_argument("--from-scratch", action="store_true", help="forget the runs behind the bundled constants")


def run(args: argparse.Namespace) -> int:
    if args.output.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"A profile is a YAML file, so it cannot be named {args.output.name}.")
    rows = list(rows_of(args.table))
    # A flag says why a run is unfit for calibration.
    sound = [row for row in rows if "flag" not in row.values and row.values.get("mfu_source") != PREDICTED]
    if not sound:
        raise InputError(f"Every row of {args.table} is flagged, or is a prediction.")
    runs = [setup_of(row, args.table.parent) for row in sound]
    rates = [measured_rate(row, setup) for row, setup in zip(sound, runs, strict=True)]
    result = calibrate(runs, rates, UNFITTED if args.from_scratch else load_profile())
    write_own_files(args.output.parent, {args.output.name: f"# {MARK}\n{result.profile.to_yaml()}"})
    out.print(_errors(result))
    skipped = f", without {len(rows) - len(sound)} flagged or predicted" if len(sound) < len(rows) else ""
    out.print(f"Runs fitted: {len(runs)}{skipped}. Profile: {args.output}", soft_wrap=True)
    return 0


def _errors(result: Calibration) -> Table:
    columns = {"bundled profile": result.before, "fitted": result.fitted, "cross-validated": result.left_out}
    shown = {name: ratios for name, ratios in columns.items() if ratios is not None}
    table = Table("kind", "runs", *shown, box=box.SIMPLE, caption="Error in speed: median / 90th percentile")
    for kind in sorted(set(result.kinds)):
        chosen = np.array(result.kinds) == kind
        table.add_row(kind, str(chosen.sum()), *(_spread(ratios[chosen]) for ratios in shown.values()))
    return table


def _spread(ratios: Floats) -> str:
    errors = np.abs(ratios - 1)
    return f"{np.median(errors):.1%} / {np.quantile(errors, 0.9, method='inverted_cdf'):.1%}"
