"""Reading a run's folder."""

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ConfigDict, Field

from flopslib.errors import InputError, about
from flopslib.validation import Rate, Settings
from sweep.schema import FORMAT_VERSION, LAYERS, POINTS

TableName = Literal["points", "layers"]

MANIFEST = "run.json"
SCHEMAS: dict[TableName, pa.Schema] = {"layers": LAYERS, "points": POINTS}
ROWS_PER_BATCH = 100_000
MAX_PARTS = 100_000
RESUME_HINT = "To finish it, run its command again with hydra.sweep.dir set to this folder."


class _Grid(Settings):
    flags: list[str]
    axes: list[Annotated[list[str], Field(min_length=1)]]


class _Digests(Settings):
    models: dict[str, str] = Field(default_factory=dict)
    hardware: dict[str, str] = Field(default_factory=dict)
    calibration: str | None = None


class _Manifest(Settings):
    """What readers rely on. A measured run has no grid."""

    model_config = ConfigDict(extra="ignore", strict=True)

    parts: Annotated[int, Field(gt=0, le=MAX_PARTS)]
    points: int
    command: str
    created: str
    versions: dict[str, str]
    digests: _Digests | None = None
    published_parameters: dict[str, Rate] = Field(default_factory=dict)
    grid: _Grid | None = None


def encoded(schema: pa.Schema) -> pa.Schema:
    """The schema with its text dictionary-encoded."""
    text = pa.dictionary(pa.int32(), pa.string())
    return pa.schema(field.with_type(text) if field.type == pa.string() else field for field in schema)


def part_name(part: int) -> str:
    return f"part-{part:08}.parquet"


@dataclass(frozen=True)
class Run:
    """A finished run."""

    folder: Path
    manifest: dict[str, Any]

    def parts(self, name: TableName) -> list[Path]:
        return [self.folder / f"{name}.parquet" / part_name(part) for part in range(self.manifest["parts"])]

    def batches(self, name: TableName, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A table in pieces of bounded size, with text dictionary-encoded."""
        stored = encoded(SCHEMAS[name])
        wanted = pa.schema(map(stored.field, columns or stored.names))
        texts = [field.name for field in wanted if pa.types.is_dictionary(field.type)]
        for path in self.parts(name):
            try:
                with pq.ParquetFile(path, read_dictionary=texts) as file:
                    for batch in file.iter_batches(ROWS_PER_BATCH, columns=wanted.names, use_threads=False):
                        # A part that was saved again by another program may have other types.
                        table = pa.Table.from_batches([batch]).select(wanted.names)
                        yield table if table.schema.equals(wanted) else table.cast(wanted)
            except (pa.ArrowException, OSError, KeyError) as error:
                raise InputError(f"{path} is damaged ({error!r}). Delete it. {RESUME_HINT}") from None

    def table(self, name: TableName, columns: Sequence[str] | None = None) -> pa.Table:
        if pieces := list(self.batches(name, columns)):
            return pa.concat_tables(pieces).unify_dictionaries()
        return SCHEMAS[name].empty_table().select(columns or SCHEMAS[name].names)

    def repeat_command(self, point: int) -> str:
        """The command that computes one point of the grid again."""
        if not (grid := self.manifest.get("grid")):
            return str(self.manifest["command"])
        overrides = []
        for axis in reversed(grid["axes"]):
            point, place = divmod(point, len(axis))
            overrides.append(axis[place])
        return shlex.join(["sweep", *grid["flags"], *reversed(overrides)])


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder} is not a run: " + (f"it has no {MANIFEST}." if folder.is_dir() else "no such folder.")
        )
    try:
        manifest = dict(json.loads(path.read_bytes()))
        newer = manifest["format"] > FORMAT_VERSION
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{path} is damaged, or was not written by flopslib.") from None
    if newer:
        raise InputError(
            f"{folder} has run format {manifest['format']}, and this flopslib reads up to format {FORMAT_VERSION}. "
            "Upgrade flopslib to open it."
        )
    with about(f"{path} is damaged"):
        _Manifest.read(manifest)
    return manifest


def open_run(path: str | Path) -> Run:
    folder = Path(path).expanduser()
    run = Run(folder, read_manifest(folder))
    for name in SCHEMAS:
        if missing := [part.name for part in run.parts(name) if not part.is_file()]:
            lack = f"lacks {len(missing)} of {run.manifest['parts']} parts, first {missing[0]}"
            raise InputError(f"{folder} is incomplete: {name}.parquet {lack}. {RESUME_HINT}")
    return run
