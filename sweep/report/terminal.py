"""The short summary that follows a run."""

from pathlib import Path

from rich import box
from rich.table import Table

from sweep.console import out
from sweep.markup import printable
from sweep.report import headline, labels
from sweep.report.findings import Findings

MOST_LINES, MOST_REASONS, LONGEST_REASON, LONGEST_UNBROKEN = 14, 2, 160, 30


def print_summary(findings: Findings, page: Path) -> None:
    for source in findings.counts:
        title, table = _best(findings, source, MOST_LINES // len(findings.counts))
        out.print(printable(title), style="bold")
        out.print(table)
    for line in (headline.counted(findings), *headline.caveats(findings)):
        out.print(printable(line), soft_wrap=True)
    for status, model, reason, count in headline.rejections(findings).rows[:MOST_REASONS]:
        out.print(printable(f"{count} {status}, such as {model}: {reason:.{LONGEST_REASON}}"), soft_wrap=True)
    out.print(printable(f"Report: {page}"), soft_wrap=True)


def _best(findings: Findings, source: str, rows: int) -> tuple[str, Table]:
    title, points = headline.winners(findings, source, rows)
    columns = {
        "model": [labels.name(point, "model") for point in points],
        "hardware": [labels.cluster(point) for point in points],
        "tokens": [labels.workload(point) for point in points],
        "set-up": [labels.setup(point, findings) for point in points],
        "MFU": [labels.number(point["mfu"], ".1%") for point in points],
        "tok/s/dev": [labels.number(point["tokens_per_s_per_device"]) for point in points],
        **labels.budget(points),
    }
    if any(columns["days"]) and len(set(columns["tokens"])) == 1:
        title += f", {columns.pop('tokens')[0]} tokens a step"  # To leave room on an 80-column terminal.
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for name, cells in columns.items():
        figure = name not in ("model", "hardware", "set-up")
        unbroken = figure or (name != "set-up" and max(map(len, cells)) <= LONGEST_UNBROKEN)
        table.add_column(name, justify="right" if figure else "left", no_wrap=unbroken, overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(printable, row))
    return title, table
