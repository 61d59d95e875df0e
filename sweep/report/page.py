"""report.html and report.md. The page gets its tables as compressed columns, and draws them in the browser."""

import base64
import json
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from sweep import markup
from sweep.own_files import MARK
from sweep.report import headline
from sweep.report.axes import NUMBERS, Axis
from sweep.report.findings import Findings
from sweep.report.rows import Array, Reader, Rows
from sweep.schema import TIME_PARTS

TEMPLATES = Path(__file__).parent / "templates"
SCRIPTS = ("data", "widgets", "ranking", "families", "layers", "conventions", "trust", "main")
LONGEST_COMMAND = 2_000
UNUSED = ("point", "workload_id", "row", "run")


def render(findings: Findings) -> dict[str, str]:
    """The text of each file, by name."""
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"md": markup.markdown, "printable": markup.printable}
    reader, points = findings.reader, findings.points
    context = {
        "mark": MARK,
        "counted": headline.counted(findings),
        "verdicts": [sentence for source in findings.counts for sentence in headline.verdicts(findings, source)],
        "caveats": headline.caveats(findings),
        "commands": [_command(reader, points, at) for s in findings.counts for at in headline.best(findings, s)[:1]],
        "tables": headline.tables(findings),
        "condensed": findings.condensed,
        "runs": [_provenance(name, run.manifest) for name, run in zip(findings.run_names, reader.runs, strict=True)],
    }
    own = {name: (TEMPLATES / name).read_text("utf-8") for name in ("report.css", *(f"{n}.js" for n in SCRIPTS))}
    return {
        "report.html": templates.get_template("report.html.j2").render(
            context, data=_data(findings), plotly=_plotly(), style=own.pop("report.css"), scripts=own.values()
        ),
        "report.md": templates.get_template("report.md.j2").render(context, markdown_table=markup.markdown_table),
    }


def _plotly() -> str:
    # Found without importing plotly, whose Python side the page does not need.
    package = find_spec("plotly")
    assert package and package.origin
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8")


def _provenance(name: str, manifest: dict[str, Any]) -> dict[str, str]:
    command = manifest["command"]
    return {
        "name": name,
        "created": manifest["created"],
        "command": command if len(command) <= LONGEST_COMMAND else f"{command[:LONGEST_COMMAND]} ... (see run.json)",
        "versions": ", ".join(f"{package} {version}" for package, version in manifest["versions"].items()),
    }


def _command(reader: Reader, points: Rows, at: int) -> str:
    return reader.runs[int(points["run"][at])].repeat_command(int(np.nan_to_num(points["point"][at])))


def _data(findings: Findings) -> dict[str, Any]:
    reader, points, axes = findings.reader, findings.points, findings.survey.axes[2:]
    commands = np.zeros(len(points["run"]), np.int32)
    for at in np.flatnonzero(points["ranked"]).tolist():
        commands[at] = reader.code("command", _command(reader, points, at))
    points = points | {"command": commands}
    tables = {"points": points, "layers": findings.layers, "rejected": findings.rejected.rows}
    return {
        "source": findings.survey.source,
        "wholeGrid": findings.whole_grid,
        "allRanked": findings.all_ranked,
        "timeParts": TIME_PARTS,
        "axes": [_axis(axis, points) for axis in axes],
        "tables": {name: _columns(reader, rows) for name, rows in tables.items()},
    }


def _axis(axis: Axis, points: Rows) -> dict[str, Any]:
    values = np.unique(points[axis.key][points["charted"]]).tolist()
    labels = None if axis.texts is None else {int(value): axis.label(value) for value in values}
    shared = ("key", "name", "title", "column", "follows", "noted", "held")
    return {name: getattr(axis, name) for name in shared} | {"labels": labels}


def _columns(reader: Reader, rows: Rows) -> dict[str, Any]:
    return {name: _column(name, values, reader) for name, values in rows.items() if name not in UNUSED}


def _column(name: str, values: Array, reader: Reader) -> dict[str, str]:
    if texts := reader.texts(name):
        used, codes = np.unique(values, return_inverse=True)
        words = json.dumps([texts[code] for code in used.tolist()])
        return {"kind": "Int32", "values": _pack(codes.astype("<i4").tobytes()), "texts": _pack(words.encode())}
    # Seven digits are enough for a result, at half the size. A setting must stay exact.
    kind, dtype = ("Float64", "<f8") if name in NUMBERS or name.startswith("axis") else ("Float32", "<f4")
    return {"kind": kind, "values": _pack(values.astype(dtype).tobytes())}


def _pack(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()
