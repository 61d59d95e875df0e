"""Predict the speed and memory of each set-up in a table. docs/prediction.md lists the columns."""

import argparse
import csv
import sys
from collections.abc import Iterable, Iterator
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import Any, TextIO, cast

from flopslib.errors import InputError
from flopslib.prediction import Layout, Profile, load_profile
from flopslib.prediction.grid import evaluate
from flopslib.prediction.runs import Setup, Setups
from flopslib.prediction.single import cells
from sweep.console import err, out
from sweep.run_writer import replacing
from sweep.schema import MEMORY_PARTS, PREDICTED, TIMES
from sweep.setups import COLUMNS, rows_of, setup_of
from sweep.tables import Row, column_key, text_cell

SPEEDS = ("tokens_per_s_per_device", "step_time_s")
MEMORY = ("memory_gb", *(f"memory_{part}_gb" for part in MEMORY_PARTS))
CHOSEN = ("precision", "seq_len", "global_batch", *Layout.model_fields)
RESULTS = (SPEEDS[0], "fits", "status", "reason", "mfu", "mfu_source", "extrapolated", *TIMES, *MEMORY)
ROWS_AT_ONCE, MOST_ERRORS_SHOWN = 4096, 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="CSV or Parquet; an empty cell is unknown")
    parser.add_argument("--output", type=Path, metavar="CSV", help="default: standard output")
    parser.add_argument("--profile", type=Path, metavar="YAML", help="from `sweep calibrate`; default: the bundled one")


def run(args: argparse.Namespace) -> int:
    records = _records(rows_of(args.table), args.table.parent, load_profile(args.profile))
    if args.output is None:
        cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
        _, errors = _write(records, sys.stdout)
    else:
        _check_output(args.output, args.table)
        args.output.parent.mkdir(parents=True, exist_ok=True)
        with replacing(args.output) as draft, draft.open("w", newline="", encoding="utf-8") as file:
            count, errors = _write(records, file)
        out.print(f"Predicted {count - len(errors)} of {count} set-ups: {args.output}", soft_wrap=True)
    if errors:
        for error in errors[:MOST_ERRORS_SHOWN]:
            err.print(error, soft_wrap=True)
        raise InputError(f"{len(errors)} of the rows could not be read. They have the status 'error'.")
    return 0


def _check_output(output: Path, table: Path) -> None:
    if output.suffix.lower() in (".parquet", ".xlsx", ".json"):
        raise InputError(f"The output is a CSV file, so it cannot be named {output.name}.")
    if output.exists():
        with output.open(encoding="utf-8", errors="replace") as file:
            header = file.readline(2**20)
        if output.samefile(table) or (header and not header.rstrip().endswith(",".join(RESULTS))):
            raise InputError(f"{output} is the input or no earlier prediction, so it stays. Name another output.")


def _write(records: Iterable[dict[str, Any]], file: TextIO) -> tuple[int, list[str]]:
    writer, count, errors = csv.writer(file, lineterminator="\n"), 0, []
    for count, record in enumerate(records, 1):
        if count == 1:
            writer.writerow(map(text_cell, record))
        writer.writerow(map(text_cell, record.values()))
        if record["status"] == "error":
            errors.append(record["reason"])
    return count, errors


def _records(rows: Iterator[Row], folder: Path, profile: Profile) -> Iterator[dict[str, Any]]:
    while some := list(islice(rows, ROWS_AT_ONCE)):
        records, read = [_echo(row) for row in some], []
        for row, record in zip(some, records, strict=True):
            try:
                read.append((record, setup_of(row, folder)))
            except InputError as error:
                record |= {"status": "error", "reason": str(error)}
        if read:
            setups = Setups.of([setup for _, setup in read])
            columns = evaluate(*setups, profile)
            for point, ((record, setup), rate) in enumerate(zip(read, setups.rates(columns).tolist(), strict=True)):
                record |= _results(setup, cells(columns, point), rate)
        yield from records


def _echo(row: Row) -> dict[str, Any]:
    """The row as typed, with room for the results. Its own speeds stay, as `measured_...`."""
    record = {}
    for header, cell in row.cells.items():
        key = column_key(header)
        if key in RESULTS:
            if "mfu_source" not in row.cells:
                record[f"measured_{key}" if key in (*SPEEDS, "mfu") else f"given_{key}"] = cell
        else:
            record[key if key in COLUMNS else header] = cell
    return record | {name: record.get(name) for name in CHOSEN} | dict.fromkeys(RESULTS)


def _results(setup: Setup, found: dict[str, Any], rate: float) -> dict[str, Any]:
    results = {name: found[name] for name in ("status", "reason")}
    results |= {"fits": found["status"] == "ok", "mfu_source": PREDICTED}
    if not setup.machine.supported:
        return results
    found |= {"precision": setup.machine.precision, "seq_len": setup.seq_len, "global_batch": setup.global_batch}
    results |= {name: found[name] for name in (*CHOSEN, "extrapolated", *TIMES, *MEMORY)} | {SPEEDS[0]: rate}
    return results | {"mfu": setup.mfu(rate) if results["fits"] else None}
