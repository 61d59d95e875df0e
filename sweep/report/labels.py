"""A point in a few words."""

import math
from typing import Any

from sweep.report.axes import EXACT, NOT_SET
from sweep.report.findings import Findings
from sweep.schema import with_edits

Record = dict[str, Any]

DEGREES = ("tp", "pp", "cp", "ep")
LAYOUT_FORMS = {"vp": "vp{:.0f}", "micro_batch": "mb{:.0f}", "sharding": "{}", "recompute": "recompute={}"}
USUAL = (NOT_SET, "full", "pretrain")
OWN = "own:"


def number(value: float, spec: str = ",.0f") -> str:
    return "" if math.isnan(value) else format(value, spec)


def name(point: Record, what: str) -> str:
    return with_edits(point[what], point[f"{what}_edits"])


def cluster(point: Record) -> str:
    return " x ".join(filter(None, (number(point["devices"]), name(point, "hardware"))))


def workload(point: Record) -> str:
    length = point["seq_len"]
    sizes = number(point["global_batch"], ".0f"), number(length, ".0f") if length % 1024 else f"{length / 1024:.0f}k"
    return " x ".join(filter(None, sizes))


def amount(tokens: float) -> str:
    size, unit = next((scale for scale in ((1e12, "T"), (1e9, "B")) if tokens >= scale[0]), (1e6, "M"))
    return f"{tokens / size:.4g}{unit} tokens"


def setup(point: Record, findings: Findings, in_full: bool = False) -> str:
    """The layout, and whatever else tells this point from the others."""
    words = [f"{degree}{point[degree]:.0f}" for degree in DEGREES if point[degree] > 1]
    varied = {axis.name: axis for axis in findings.survey.free}
    for key, form in LAYOUT_FORMS.items():
        telling = point[key] not in ("", "none") if isinstance(point[key], str) else point[key] > (key == "vp")
        if telling and (in_full or f"parallel.{key}" in varied):
            words.append(form.format(point[key]))
    for axis in varied.values():
        key, value = axis.name.partition(".")[2], axis.label(point[axis.key])
        if (value != NOT_SET if key else value not in USUAL) and axis.column in (
            "sequence",
            "task",
            "precision",
            "stack",
        ):
            words.append(f"{key}={value}" if key else value)
    words += [amount(point["token_budget"])] if "token_budget" in varied and point["token_budget"] > 0 else []
    words += [f"at {point[price]:g}/h"] if (price := "price_per_device_hour") in varied and point[price] > 0 else []
    count = "own count" if point["flops_source"].startswith(OWN) else point["convention"]
    return " ".join(filter(None, [*words, count if count != EXACT else ""]))


def budget(points: list[Record]) -> dict[str, list[str]]:
    return {key: [number(p[key], ".2g" if p[key] < 10 else ",.0f") for p in points] for key in ("days", "cost")}
