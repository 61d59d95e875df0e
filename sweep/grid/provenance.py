"""What a run records about how it was made."""

import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import flopslib
import sweep
from sweep.grid.axes import Axis
from sweep.grid.options import digest
from sweep.grid.plan import Plan
from sweep.grid.request import Request
from sweep.schema import with_edits

FOLDER_KEYS = ("hydra.sweep.dir", "hydra.run.dir")


def source_digest() -> str:
    """Parts that different code wrote must not mix, even under one version number."""
    folders = (Path(str(package.__file__)).parent for package in (flopslib, sweep))
    return digest([path.read_text("utf-8") for folder in folders for path in sorted(folder.rglob("*.py"))])


def facts(request: Request, plan: Plan, flags: Sequence[str]) -> dict[str, Any]:
    def by_label(section: str) -> Mapping[str, Any]:
        options = plan.sections[section].options
        return {with_edits(o.columns[section], o.columns[f"{section}_edits"]): o for o in options}

    models = by_label("model")
    published = {label: option.spec.entry.published_parameters for label, option in models.items()}
    typed = (line for line in request.typed if line.partition("=")[0].lstrip("+") not in FOLDER_KEYS)
    return {
        "command": shlex.join(["sweep", *flags, *typed]),
        "points": len(plan),
        "digests": {
            "models": {label: option.digest for label, option in models.items()},
            "hardware": {label: option.digest for label, option in by_label("hardware").items()},
            "calibration": plan.sections["calibration"].options[0].digest,
        },
        # A published size says nothing about an edited model.
        "published_parameters": {k: v for k, v in published.items() if v and not models[k].columns["model_edits"]},
        "grid": {"flags": list(flags), "axes": [_typed_values(axis) for axis in request.axes]},
    }


def _typed_values(axis: Axis) -> list[str]:
    return [axis.override(place).removeprefix("++") for place in range(len(axis))]


def config_text(plan: Plan) -> str:
    lines = ["# Each distinct resolved value of each section. run.json has the command."]
    for section, table in plan.sections.items():
        lines += [f"{section}:", *(f"  - {json.dumps(setting.value, default=str)}" for setting in table.settings)]
    return "\n".join(lines) + "\n"
