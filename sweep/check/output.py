"""A check's result for people and for CI: the terminal, Markdown, JUnit XML and JSON."""

import json
import math
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

from sweep.check.invariants import INVARIANTS
from sweep.check.result import BROKEN, DIFFERS, PASSED, Change, Result, Value, Violation
from sweep.console import err, out
from sweep.markup import markdown, markdown_table, printable
from sweep.own_files import MARK, write_own_files

VERDICTS = {PASSED: "passed", DIFFERS: "differs", BROKEN: "broken"}
TERMINAL_LINES, MARKDOWN_ROWS = 40, 200


def write_files(result: Result, folder: Path) -> None:
    write_own_files(folder, {"check.xml": _junit(result), "check.md": _markdown(result), "check.json": _json(result)})


def print_result(result: Result, folder: Path | None) -> None:
    console = err if result.status == BROKEN else out
    lines = [_violation(violation) for violation in result.violations]
    models = _by_model([*result.differences, *_added(result)])
    for model, changes in models.items():
        shown = changes[: max(1, TERMINAL_LINES // len(models) - 1)]
        lines.append(model + f" ({len(shown)} of {len(changes):,} differences)" * (len(shown) < len(changes)))
        places = [None, *(change.at for change in shown)]
        lines += [f"  {_line(change, again=change.at == last)}" for change, last in zip(shown, places, strict=False)]
    for line in lines[:TERMINAL_LINES]:
        console.print(printable(line), soft_wrap=True)
    if len(lines) > TERMINAL_LINES:
        console.print(f"... and {len(lines) - TERMINAL_LINES:,} more lines.")
    console.print(printable(_summary(result)), style="bold", soft_wrap=True)
    if result.differences and not result.accepted and not result.violations:
        console.print("If this is intended, run the same command with --accept.")
    if folder:
        console.print(printable(f"Details: {folder / 'check.md'}, check.xml, check.json"), soft_wrap=True)


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _added(result: Result) -> list[Change]:
    return [change for change in result.changes if change.kind == "added"]


def _summary(result: Result) -> str:
    failed = dict.fromkeys(f'"{violation.invariant}"' for violation in result.violations)
    parts = [f"failed {', '.join(failed)}"] if failed else []
    if result.differences:
        models = _plural(len(_by_model(result.differences)), "model")
        parts.append(f"{_plural(len(result.differences), 'difference')} from the baseline, in {models}")
    if not parts:
        parts = [f"the invariants hold for {_plural(result.points, 'point')}"]
        parts += ["nothing differs from the baseline"] * result.compared
    if added := sum(change.cases for change in _added(result)):
        parts.append(f"{_plural(added, 'point')} added")
    verdict = f"Accepted into {result.baseline}" if result.accepted else VERDICTS[result.status].capitalize()
    return f"{verdict}: {'; '.join(parts)}."


def _by_model(changes: list[Change]) -> dict[str, list[Change]]:
    groups = defaultdict(list)
    for change in changes:
        groups[str(change.model)].append(change)
    return groups


def _values(change: Change) -> tuple[str, str, str]:
    """Old and new, with enough digits to tell them apart, and the relative change."""

    def text(value: Value, digits: int) -> str:
        if value is None or isinstance(value, str):
            return value or "none"
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e13 and value % 1 == 0 else f"{value:.{digits}g}"

    old, new = change.old, change.new
    digits = next((digits for digits in range(4, 17) if text(old, digits) != text(new, digits)), 17)
    relative = f"{100 * (new / old - 1):+.3g}%" if isinstance(old, float) and isinstance(new, float) and old else ""
    return text(old, digits), text(new, digits), relative


def _where(at: str, cases: int) -> str:
    return f"at {at}" + f" and {cases - 1:,} more" * (cases > 1)


def _line(change: Change, again: bool = False) -> str:
    at = "the same point" if again else change.at
    if change.kind != "changed":
        return f"{_plural(change.cases, 'point')} {change.kind}, first at {at}"
    old, new, relative = _values(change)
    subject = " ".join(
        filter(None, (change.component, change.quantity, change.layers and f"in layers {change.layers}"))
    )
    moved = f"{old} -> {new}" + f" ({relative})" * bool(relative)
    return f"{subject}: {moved}, {change.cause} changed; {_where(at, change.cases)}"


def _violation(violation: Violation) -> str:
    detail = f"{violation.model}: {violation.detail}" if violation.model else violation.detail
    return f"{detail}; {_where(violation.at, violation.cases)}" if violation.at else detail


def _markdown(result: Result) -> str:
    changed = [change for change in result.changes if change.kind == "changed"]
    tables: list[tuple[str, list[str], list[list[object]]]] = [
        (
            "Broken invariants",
            ["invariant", "model", "what", "first at", "cases"],
            [[v.invariant, v.model, v.detail, v.at, v.cases] for v in result.violations],
        ),
        (
            "Changed",
            ["model", "layers", "component", "quantity", "old", "new", "change", "cause", "first at", "cases"],
            [[c.model, c.layers, c.component, c.quantity, *_values(c), c.cause, c.at, c.cases] for c in changed],
        ),
        *(
            (
                f"Points {kind}",
                ["model", "first at", "points"],
                [[c.model, c.at, c.cases] for c in result.changes if c.kind == kind],
            )
            for kind in ("lost", "added")
        ),
    ]
    blocks = [f"<!-- {MARK} -->\n# FLOPs check", markdown(_summary(result))]
    for title, header, rows in (table for table in tables if table[2]):
        cells = ([cell or "" for cell in row] for row in rows[:MARKDOWN_ROWS])
        blocks += [f"## {title}", markdown_table(header, cells, len(header) - 1)]
        if len(rows) > MARKDOWN_ROWS:
            blocks.append(f"The first {MARKDOWN_ROWS} of {len(rows):,} rows; check.json has all.")
    return "\n\n".join(blocks) + "\n"


def _junit(result: Result) -> str:
    # Each test: its class, its name, what becomes of it, and its lines.
    tests = []
    for invariant in INVARIANTS if result.points else INVARIANTS[:1]:
        found = [violation for violation in result.violations if violation.invariant == invariant]
        outcome = "" if not found else "error" if found[0].status == BROKEN else "failure"
        tests.append(("invariants", invariant, outcome, [_violation(violation) for violation in found]))
    for model, changes in _by_model(result.differences).items():
        tests.append(("baseline", model, "" if result.accepted else "failure", [_line(change) for change in changes]))
    if result.compared:
        tests.append(("baseline", "unchanged models", "", [f"{c.model}: {_line(c)}" for c in _added(result)]))

    outcomes = [test[2] for test in tests]
    totals = {"tests": len(tests), "failures": outcomes.count("failure"), "errors": outcomes.count("error")}
    root = ElementTree.Element("testsuites", {name: str(count) for name, count in totals.items()})
    suite = ElementTree.SubElement(root, "testsuite", root.attrib, name="flopslib check")
    for group, name, outcome, lines in tests:
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=printable(name))
        if lines:
            message = {"message": printable(lines[0])} if outcome else {}
            ElementTree.SubElement(case, outcome or "system-out", message).text = "\n".join(map(printable, lines))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!-- {MARK} -->\n{ElementTree.tostring(root, "unicode")}\n'


def _json(result: Result) -> str:
    def finite(fields: list[tuple[str, object]]) -> dict[str, object]:
        return {key: str(value) if value in (math.inf, -math.inf) else value for key, value in fields}

    verdict = {"about": MARK, "verdict": VERDICTS[result.status], "exit_code": result.status}
    return json.dumps({**verdict, "summary": _summary(result), **asdict(result, dict_factory=finite)}, indent=1) + "\n"
