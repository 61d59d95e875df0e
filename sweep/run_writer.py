"""Writing a run's folder, so that a fault at any moment leaves nothing that looks complete."""

import json
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from flopslib.errors import InputError
from sweep.schema import FORMAT_VERSION
from sweep.store import MANIFEST, SCHEMAS, Run, TableName, encoded, open_run, part_name, read_manifest

LOCK, WORK = ".lock", ".work"
ROWS_PER_GROUP = 200_000


def new_folder() -> Path:
    """A name of its own, even for two runs that start in one second."""
    return Path("outputs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{secrets.token_hex(3)}")


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a file to write, which becomes `path` once the block has succeeded."""
    draft = (scratch or path.parent) / f".{path.name}.{secrets.token_hex(4)}.tmp"
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class RunWriter:
    """Parts gather in `.work`, and the tables get their names when the last is there. Workers get a copy."""

    folder: Path
    parts: int

    def _staged(self, name: TableName) -> Path:
        return self.folder / WORK / name

    def missing_parts(self) -> list[int]:
        present = [{path.name for path in self._staged(name).glob("*")} for name in SCHEMAS]
        return [part for part in range(self.parts) if not all(part_name(part) in names for names in present)]

    def write_text(self, name: str, text: str) -> None:
        with replacing(self.folder / name, self.folder / WORK) as draft:
            draft.write_text(text, encoding="utf-8")

    def write_part(self, part: int, points: pa.Table, layers: Iterable[pa.Table]) -> None:
        """Write tables that `columns.build_table` made."""
        self._write("layers", part, layers)
        self._write("points", part, [points])

    def _write(self, name: TableName, part: int, pieces: Iterable[pa.Table]) -> None:
        schema = SCHEMAS[name]
        texts = [field.name for field in schema if field.type == pa.string()]
        # Without the Arrow schema in the file, readers get plain strings back.
        options = {"compression": "zstd", "use_dictionary": texts, "store_schema": False, "write_statistics": False}
        with (
            replacing(self._staged(name) / part_name(part), self.folder / WORK) as draft,
            pq.ParquetWriter(draft, encoded(schema), **options) as writer,
        ):
            writer.add_key_value_metadata(schema.metadata)
            for group in _row_groups(pieces):
                writer.write_table(pa.concat_tables(group).unify_dictionaries().combine_chunks())

    def finish(self) -> Run:
        if missing := self.missing_parts():
            raise InputError(f"{len(missing)} of {self.parts} parts of {self.folder} were not written.")
        for name in SCHEMAS:
            self._staged(name).rename(self.folder / f"{name}.parquet")
        shutil.rmtree(self.folder / WORK, ignore_errors=True)
        return open_run(self.folder)

    def reopen(self) -> None:
        (self.folder / WORK).mkdir(exist_ok=True)
        for name in reversed(SCHEMAS):
            if (finished := self.folder / f"{name}.parquet").is_dir():
                finished.replace(self._staged(name))
            self._staged(name).mkdir(exist_ok=True)


def _row_groups(pieces: Iterable[pa.Table]) -> Iterator[list[pa.Table]]:
    group, rows = [], 0
    for piece in pieces:
        group.append(piece)
        rows += len(piece)
        if rows >= ROWS_PER_GROUP:
            yield group
            group, rows = [], 0
    if group:
        yield group


@contextmanager
def claim(folder: Path, *, fingerprint: str, parts: int, facts: Mapping[str, Any]) -> Iterator[RunWriter]:
    """Hold a folder that is new, empty, or has the run of this `fingerprint`. `facts` go into its manifest."""
    _check_free(folder, fingerprint)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}. Wait for it, or choose another folder.") from None
    with held:
        _check_free(folder, fingerprint)
        writer = RunWriter(folder.absolute(), parts)
        writer.reopen()
        manifest = {
            "format": FORMAT_VERSION,
            "created": datetime.now().astimezone().isoformat(timespec="seconds"),
            "versions": {name: version(name) for name in ("flopslib", "hydra-core", "numpy", "pyarrow")},
            "fingerprint": fingerprint,
            "parts": parts,
        }
        writer.write_text(MANIFEST, json.dumps({**manifest, **facts}, indent=1))
        yield writer


def _check_free(folder: Path, fingerprint: str) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a new or empty folder.")
    if (folder / MANIFEST).exists():
        if read_manifest(folder).get("fingerprint") != fingerprint:
            raise InputError(
                f"{folder} holds a different run: another grid, other inputs or another flopslib. "
                "Choose a new or empty folder."
            )
    elif not _unclaimed(folder):
        raise InputError(f"{folder} holds other files. Choose a new or empty folder.")


def _unclaimed(folder: Path) -> bool:
    """Empty, but for what a run that was killed before its manifest leaves."""
    return {path.name for path in folder.iterdir()} in (set(), {LOCK}, {LOCK, WORK})
