"""Writing files that flopslib may replace later, and no others."""

from collections.abc import Mapping
from pathlib import Path

from flopslib.errors import InputError
from sweep.run_writer import replacing

MARK = "Written by flopslib, which may replace this file."
"""Stands at the top of each such file, in a comment or a key."""
_TOP_BYTES = 256


def write_own_files(folder: Path, texts: Mapping[str, str]) -> None:
    """Write each text under its name, by rename. If one name holds somebody else's file, write none."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder.")
    for name in texts:
        if (path := folder / name).exists():
            with path.open("rb") as file:
                if MARK.encode() not in file.read(_TOP_BYTES):
                    raise InputError(f"flopslib did not write {path}, so it stays. Move it, or write elsewhere.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        with replacing(folder / name) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace", newline="\n")
