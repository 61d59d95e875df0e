"""The first pass over the points: which settings vary, and the values at which charts hold them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from sweep.report.rows import Array, Reader, Rows, group, join, take
from sweep.schema import MEASURED, OK, PREDICTED

EXACT = "exact"
SAMPLED = 25_000
NOT_SET = "default"
# In order of precedence: of two settings that change together, the earlier is the axis and the later follows it.
SETTINGS = (
    *("model", "hardware", "seq_len", "global_batch", "model_edits", "hardware_edits", "sequence", "task"),
    *("convention", "precision", "stack", "parallel", "token_budget", "price_per_device_hour"),
)
NUMBERS = {
    "seq_len": "sequence length (tokens)",
    "global_batch": "global batch (sequences)",
    "token_budget": "token budget (tokens)",
    "price_per_device_hour": "price per device-hour",
}
# These read `name key=value key=value`, and each key is an axis of its own.
COMPOSITE = ("model_edits", "hardware_edits", "sequence", "task", "parallel")
TUNED = ("parallel", "global_batch")
USUAL_LENGTH, FEW_VALUES, TIE_BREAK = 4096, 12, 1e-4
_KEY = re.compile(r"(?:^|,? )([\w.]+)=")


@dataclass
class Axis:
    name: str
    column: str
    values: Array
    """Those that occur, ascending: numbers, or indices into `texts`."""
    texts: list[str] | None = None
    by_code: Array | None = None
    follows: str | None = None
    held: float = 0

    def of(self, rows: Rows) -> Array:
        return _filled(rows[self.column]) if self.by_code is None else self.by_code[rows[self.column]]

    @property
    def key(self) -> str:
        """The column that holds this axis among the points of a report."""
        return f"axis {self.name}"

    @property
    def title(self) -> str:
        return NUMBERS.get(self.name, self.name)

    @property
    def noted(self) -> bool:
        """Whether it follows another setting unexpectedly. That `task.rank` follows `task` needs no word."""
        return self.follows not in (None, self.column)

    def label(self, value: float) -> str:
        return f"{value:,.15g}" if self.texts is None else self.texts[int(value)]


@dataclass
class Survey:
    source: str = PREDICTED
    """Whose points the charts draw. Measured runs form no grid, so beside predicted ones they get their own views."""
    total: int = 0
    axes: list[Axis] = field(default_factory=list)
    """Model and hardware, then each setting that varies."""
    conventions: dict[tuple[int, int], int] = field(default_factory=dict)
    """For a run and a model, the convention in which its set-ups are ranked, so that each is ranked once."""
    runnable: dict[int, int] = field(default_factory=dict)
    """For each device, how many sampled points can run on it."""

    @property
    def free(self) -> list[Axis]:
        return [axis for axis in self.axes[2:] if not axis.follows]


def survey(reader: Reader) -> Survey:
    found, exact = Survey(), reader.code("convention", EXACT)
    samples: dict[str, list[Rows]] = defaultdict(list)
    distinct: dict[tuple[str, str], list[Array]] = defaultdict(list)
    # Each run gets the same number, so that a small one beside a large one is seen.
    shares = [SAMPLED / len(reader.runs) / max(1, run.manifest["points"]) for run in reader.runs]
    for part in reader.parts("points", (*SETTINGS, "status", "mfu_source", "mfu")):
        found.total += len(part["run"])
        ok, measured = reader.matches(part, "status", OK), reader.matches(part, "mfu_source", MEASURED)
        conventions = len(reader.texts("convention"))
        for pair in _distinct(part["model"][ok].astype(np.int64) * conventions + part["convention"][ok]).tolist():
            key, convention = (int(part["run"][0]), pair // conventions), pair % conventions
            if convention == exact or key not in found.conventions:
                found.conventions[key] = convention
        for source, chosen in ((PREDICTED, ~measured), (MEASURED, measured)):
            if chosen.any():
                rows = part if chosen.all() else take(part, chosen)
                for column in SETTINGS:
                    distinct[source, column].append(_distinct(_filled(rows[column])))
                # A fixed stride could fall in step with an axis and miss most of its values.
                drawn = np.random.default_rng(found.total).random(len(rows["run"])) < shares[part["run"][0]]
                drawn[ok[chosen].argmax()] = True
                samples[source].append(take(rows, drawn))
    if not samples:
        return found

    found.source = PREDICTED if PREDICTED in samples else MEASURED
    for column in SETTINGS:
        axes = _axes(reader, column, _distinct(np.concatenate(distinct[found.source, column])))
        found.axes += [axis for axis in axes if len(axis.values) > 1 or column in SETTINGS[:2]]
    sample = join(samples[found.source])
    _find_followers(found.axes, sample)
    for axis in found.axes[2:] if found.source == MEASURED else ():
        axis.follows = "run"
    _hold(reader, found, sample)
    return found


def _filled(values: Array) -> Array:
    return np.where(np.isnan(values), 0, values) if values.dtype.kind == "f" else values


def _distinct(values: Array) -> Array:
    # Most columns of a grid change seldom, and dropping repeats is far cheaper than sorting them.
    return np.unique(np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]]))


def _axes(reader: Reader, column: str, present: Array) -> Iterator[Axis]:
    if column in NUMBERS:
        yield Axis(column, column, present)
        return
    texts = reader.texts(column)
    if column not in COMPOSITE:
        yield Axis(column, column, present, texts)
        return
    prefix = column.removesuffix("_edits")
    values: dict[str, dict[int, str]] = defaultdict(dict)
    for code in present.tolist():
        name, *pairs = _KEY.split(texts[code])
        values[column][code] = name or NOT_SET
        for key, value in zip(pairs[::2], pairs[1::2], strict=True):
            values[f"{prefix}.{key}"][code] = value
    for name, typed in values.items():
        labels = [typed.get(code, NOT_SET) for code in present.tolist()]
        by_code = np.zeros(len(texts))
        if numeric := all(re.fullmatch(r"-?\d{1,30}(\.\d+)?(e[-+]?\d\d?)?", label) for label in labels):
            by_code[present] = [float(label) for label in labels]
        else:
            indices = {label: index for index, label in enumerate(dict.fromkeys(labels))}
            by_code[present] = [indices[label] for label in labels]
        yield Axis(name, column, np.unique(by_code[present]), None if numeric else list(indices), by_code)


def _find_followers(axes: list[Axis], sample: Rows) -> None:
    """Mark each setting that another one fixes, such as a cluster size for each model. Holding it would hide points."""
    leaders: list[tuple[Axis, Array]] = []
    for position, axis in enumerate(axes):
        values = axis.of(sample)
        for leader, representative in leaders if position >= 2 else ():
            if np.array_equal(values[representative], values):
                axis.follows = leader.name
                break
        else:
            _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
            leaders.append((axis, first[inverse]))


def _hold(reader: Reader, found: Survey, sample: Rows) -> None:
    """Hold the settings of a point that can run, choosing values with which most points can.

    The layout and the batch are there to be tuned, so they are held where the points also run well.
    """
    if (ok := reader.matches(sample, "status", OK)).any():
        sample = take(sample, ok)
    found.runnable = dict(enumerate(np.bincount(sample["hardware"]).tolist()))
    if (exact := reader.matches(sample, "convention", EXACT)).any():
        sample = take(sample, exact)
    score = np.zeros(len(sample["run"]))
    for axis in found.free:
        codes = group(axis.of(sample))
        if axis.column in TUNED:
            score += np.log(np.bincount(codes, np.fmax(sample["mfu"], 1e-6)))[codes]
            continue
        counts = np.bincount(codes)
        # Counts within sampling error of the highest tie, and the earliest value wins, or else a usual one.
        slack = 0 if found.total <= SAMPLED else 4 * np.sqrt(counts.max())
        score += np.log(np.minimum(counts, max(1, counts.max() - slack)))[codes]
        if axis.name == "seq_len":
            score -= TIE_BREAK * np.abs(np.log(np.maximum(axis.of(sample), 1) / USUAL_LENGTH))
        elif len(counts) > FEW_VALUES:
            score -= TIE_BREAK * np.abs(codes / len(counts) - 0.5)
    for axis in found.free:
        axis.held = float(axis.of(sample)[score.argmax()])
