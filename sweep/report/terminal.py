"""The short summary that follows a run."""

from pathlib import Path

from rich import box
from rich.table import Table

from sweep.console import out
from sweep.markup import printable
from sweep.report import headline
from sweep.report.findings import Findings

MOST_ROWS, MOST_REASONS, LONGEST_REASON = 14, 2, 240


def print_summary(findings: Findings, page: Path) -> None:
    for source in findings.counts:
        title, points = headline.winners(findings, source, MOST_ROWS // len(findings.counts))
        columns = {
            "model": [headline.name(point, "model") for point in points],
            "hardware": [f"{headline.number(p['devices'])} x {headline.name(p, 'hardware')}" for p in points],
            "tokens": [headline.workload(point) for point in points],
            "set-up": [headline.setup(point, findings) for point in points],
            "MFU": [headline.number(point["mfu"], ".1%") for point in points],
            "tok/s/dev": [headline.number(point["tokens_per_s_per_device"]) for point in points],
        }
        columns = {name: cells for name, cells in columns.items() if any(cells)}
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
        for name in columns:
            figure = name in ("tokens", "MFU", "tok/s/dev")
            table.add_column(name, justify="right" if figure else "left", no_wrap=figure, overflow="fold")
        for cells in zip(*columns.values(), strict=True):
            table.add_row(*map(printable, cells))
        out.print(title, style="bold")
        out.print(table)
    out.print(headline.counted(findings))
    for status, model, reason, count in headline.rejections(findings).rows[:MOST_REASONS]:
        out.print(printable(f"{count} {status}, such as {model}: {reason:.{LONGEST_REASON}}"))
    out.print(printable(f"Report: {page}"), soft_wrap=True)
