"""The short summary that follows a run."""

from pathlib import Path

from rich import box
from rich.table import Table

from sweep.console import out
from sweep.markup import printable
from sweep.report import headline
from sweep.report.findings import Findings

MOST_LINES, MOST_REASONS, LONGEST_REASON, LONGEST_UNBROKEN = 14, 2, 160, 30
_HEADER_LINES = 2


def print_summary(findings: Findings, page: Path) -> None:
    for source in findings.counts:
        room = MOST_LINES // len(findings.counts)
        title, table = _best(findings, source, room)
        # Long names take more than a line.
        if (lines := len(out.render_lines(table)) - _HEADER_LINES) > room:
            title, table = _best(findings, source, max(1, table.row_count * room // lines))
        out.print(title, style="bold")
        out.print(table)
    out.print(headline.counted(findings))
    for status, model, reason, count in headline.rejections(findings).rows[:MOST_REASONS]:
        out.print(printable(f"{count} {status}, such as {model}: {reason:.{LONGEST_REASON}}"))
    out.print(printable(f"Report: {page}"), soft_wrap=True)


def _best(findings: Findings, source: str, rows: int) -> tuple[str, Table]:
    title, points = headline.winners(findings, source, rows)
    columns = {
        "model": [headline.name(point, "model") for point in points],
        "hardware": [headline.cluster(point) for point in points],
        "tokens": [headline.workload(point) for point in points],
        "set-up": [headline.setup(point, findings) for point in points],
        "MFU": [headline.number(point["mfu"], ".1%") for point in points],
        "tok/s/dev": [headline.number(point["tokens_per_s_per_device"]) for point in points],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for name, cells in columns.items():
        figure = name in ("tokens", "MFU", "tok/s/dev")
        unbroken = figure or (name == "model" and max(map(len, cells)) <= LONGEST_UNBROKEN)
        table.add_column(name, justify="right" if figure else "left", no_wrap=unbroken, overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(printable, row))
    return title, table
