"""Files of real sequence lengths."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flopslib.errors import InputError, about
from flopslib.validation import MAX_SIZE, parse_size
from sweep.numerals import decimal_mark, read_number
from sweep.tables import MAX_TABLE_BYTES, NoHeaderError, Table, bounded_lines, column_key, open_text

LENGTH_COLUMNS = ("length", "lengths", "seq_len", "seq_lens", "seq_length", "sequence_length", "tokens", "num_tokens")


def read_lengths(path: Path) -> list[int]:
    """Sequence lengths from a JSON list, a table with a length column, or a file with one on each line."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TABLE_BYTES // 2**30} GB.")
    lengths = []
    for place, value in _length_cells(path):
        if type(value) is not int or not 0 < value <= MAX_SIZE:
            try:
                value = parse_size(value)
            except ValueError:
                value = None
            if not isinstance(value, int | float) or not 0 < value <= MAX_SIZE or value % 1:
                raise InputError(f"{place}: a length must be a whole number above 0.")
        lengths.append(int(value))
    if not lengths:
        raise InputError(f"{path} holds no lengths.")
    return lengths


def _length_cells(path: Path) -> Iterator[tuple[str, Any]]:
    with path.open("rb") as raw:
        is_json = raw.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
    if is_json:
        try:
            values = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a JSON list of lengths: {error}") from None
        yield from ((f"{path}, item {number}", value) for number, value in enumerate(values, 1))
        return
    try:
        table = Table(path, lambda header: column_key(header) in LENGTH_COLUMNS)
    except NoHeaderError:
        yield from _lone_lengths(path)
        return
    keys = [column_key(header) for header in table.header]
    if len(keys) == 1 and table.separator:
        yield from _lone_lengths(path)
        return
    column = keys.index(next(key for key in LENGTH_COLUMNS if key in keys))
    for place, cells in table.rows():
        with about(place):
            value = table.number(cells[column], column, whole=True)
        yield place, value


def _lone_lengths(path: Path) -> Iterator[tuple[str, Any]]:
    started, marks = False, set[str]()
    with open_text(path) as file:
        for number, line in enumerate(bounded_lines(file), 1):
            text = line.strip().strip('",;')
            if not text or text.startswith("#"):
                continue
            if not (started or text[0].isdigit() or text[0] in "+-."):
                started = column_key(text) in LENGTH_COLUMNS  # Titles may stand only above the header.
                continue
            started, place = True, f"{path}, line {number}"
            if text.isdecimal() and len(text) < 20:
                yield place, int(text)
            elif re.fullmatch(r"\d+[,;\t]\d+", text) and not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
                raise InputError(f"{place} has more than one column. Name the one with the lengths `length`.")
            else:
                marks.update(decimal_mark(text, True) or "")
                with about(place):
                    value = read_number(text, True, marks.copy)
                yield place, value
