"""Accepting a run as the baseline: a tightly packed copy of its tables, which is itself a run."""

import json
import shutil
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from flopslib.errors import InputError
from sweep.store import MANIFEST, SCHEMAS, Run, read_manifest

CONFIG = "config.yaml"
"""Copied so that a review of the new baseline shows which input changed."""


def is_vacant(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def check_replaceable(folder: Path) -> None:
    if not is_vacant(folder) and not ((folder / MANIFEST).is_file() and read_manifest(folder).get("baseline")):
        raise InputError(f"{folder} is not a baseline that --accept wrote, so it stays. Name a new folder.")


def accept(run: Run, folder: Path) -> None:
    """Replace the baseline in `folder` as a whole. Other files that its owner keeps there stay."""
    check_replaceable(folder)
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        draft = Run(Path(scratch, "new"), {**run.manifest, "baseline": True, "fingerprint": None})
        tables = {f"{name}.parquet" for name in SCHEMAS}
        shutil.copytree(folder, draft.folder, symlinks=True, ignore=lambda at, _: tables if at == str(folder) else ())
        for name in SCHEMAS:
            for source, target in zip(run.parts(name), draft.parts(name), strict=True):
                target.parent.mkdir(exist_ok=True)
                _repack(source, target)
        if (run.folder / CONFIG).is_file():
            shutil.copyfile(run.folder / CONFIG, draft.folder / CONFIG)
        (draft.folder / MANIFEST).write_text(json.dumps(draft.manifest, indent=1) + "\n", encoding="utf-8")
        folder.rename(Path(scratch, "old"))
        draft.folder.rename(folder)


def _repack(source: Path, target: Path) -> None:
    with pq.ParquetFile(source) as file:
        table = file.read()
    pq.write_table(table, target, compression="zstd", compression_level=15, write_statistics=False)
