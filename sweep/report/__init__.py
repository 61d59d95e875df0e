"""One report from stored runs, predicted or measured: a page, its headline tables in Markdown, and a summary."""

from collections.abc import Sequence
from pathlib import Path

from sweep.own_files import write_own_files
from sweep.report.findings import gather
from sweep.report.page import render
from sweep.report.terminal import print_summary
from sweep.store import Run


def publish(runs: Sequence[Run], folder: Path) -> None:
    """Write report.html and report.md into `folder`, and print the summary."""
    findings = gather(runs)
    write_own_files(folder, render(findings))
    print_summary(findings, folder / "report.html")
