"""Users' tables, as people and spreadsheets save them: CSV with any usual separator, or Parquet."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, product
from pathlib import Path
from typing import Any, TextIO

from flopslib.errors import InputError, about
from sweep.numerals import decimal_mark, read_number

MAX_TABLE_BYTES = 2**30
MAX_LINE_CHARACTERS = 2**22
MAX_ROWS = 10_000_000
LINES_SEARCHED_FOR_HEADER = 50
ROWS_SEARCHED_FOR_DECIMAL_MARK = 1000
SEPARATORS = ",;\t|"
TOTALS = ("total", "totals", "grand total", "sum")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def column_key(header: str) -> str:
    """`Step Time (s)`, `step-time-s` and `STEP_TIME_S` are one column."""
    return re.sub(r"[\s_(-]+", "_", header.strip().lower().replace(")", ""))


def text_cell(value: Any) -> Any:
    """A value to write into a CSV file, such that a spreadsheet does not run it as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) else value


class NoHeaderError(InputError):
    """The file is not a table of the kind asked for."""


class Table:
    """A table that is read row by row. Its header is the early line with the most cells that `is_column` accepts."""

    def __init__(self, path: Path, is_column: Callable[[str], bool]) -> None:
        self.path, self.separator, self._header_line = path, "", 0
        self._parts = sorted(path.glob("*.parquet")) or [path]  # A Parquet table may be a folder of parts.
        with self._parts[0].open("rb") as file:
            self._is_parquet = file.read(4) == b"PAR1"
        if self._is_parquet:
            with self._parquet(self._parts[0]) as parquet:
                self.header: list[str] = parquet.schema_arrow.names
        else:
            self.header = self._find_header(is_column)
        if not any(map(is_column, self.header)):
            raise NoHeaderError(f"{path} has no header with a known column.")

    def rows(self) -> Iterator[tuple[str, list[Any]]]:
        """Each row's place, for messages, and its cells: one for each header, None where empty."""
        if sum(part.stat().st_size for part in self._parts) > MAX_TABLE_BYTES:
            raise InputError(f"{self.path} is over the limit of {MAX_TABLE_BYTES // 2**30} GB for a table.")
        total = None
        for count, (place, cells) in enumerate(self._parquet_rows() if self._is_parquet else self._csv_rows()):
            if count == MAX_ROWS:
                raise InputError(f"{self.path} is over the limit of {MAX_ROWS:,} rows.")
            cells = [_tidy(cell) for cell in cells]
            if any(cell is not None for cell in cells):
                # A spreadsheet's sum is no row, but only the last row can be one.
                yield from [total] if total else ()
                row = f"{self.path}, {place}", cells
                if not (total := row if str(cells[0]).lower().rstrip(":") in TOTALS else None):
                    yield row

    def number(self, cell: Any, column: int, whole: bool = False) -> Any:
        """The number in a cell. A mark for a missing value gives None, and other text stays as it is."""
        if not isinstance(cell, str):
            return cell
        return read_number(cell, whole, partial(self._marks_near, column, whole))

    def _marks_near(self, column: int, whole: bool) -> set[str]:
        """The decimal marks that a column proves, or else those of the whole table."""
        marks = self._decimal_marks
        return marks.get((column, whole)) or set().union(*(found for (_, only), found in marks.items() if not only))

    @cached_property
    def _decimal_marks(self) -> dict[tuple[int, bool], set[str]]:
        marks = defaultdict(set)
        for _, cells in islice(self.rows(), ROWS_SEARCHED_FOR_DECIMAL_MARK):
            for (column, cell), whole in product(enumerate(cells), (False, True)):
                if isinstance(cell, str) and ("." in cell or "," in cell) and (mark := decimal_mark(cell, whole)):
                    marks[column, whole].add(mark)
        return marks

    def _find_header(self, is_column: Callable[[str], bool]) -> list[str]:
        most, header = 0, []
        with open_text(self.path) as file:
            for number, line in enumerate(islice(bounded_lines(file), LINES_SEARCHED_FOR_HEADER), 1):
                for separator in SEPARATORS:
                    cells = [cell.strip() for cell in next(_reader([line], separator), [])]
                    if (known := sum(map(is_column, cells))) > most:
                        most, header, self.separator, self._header_line = known, cells, separator, number
        return header

    def _csv_rows(self) -> Iterator[tuple[str, list[Any]]]:
        width = len(self.header)
        with open_text(self.path) as file:
            reader = _reader(islice(bounded_lines(file), self._header_line, None), self.separator, strict=True)
            for cells in reader:
                place = f"line {self._header_line + reader.line_num}"
                if cells == self.header or (cells and cells[0].startswith("#") and len(cells) < width):
                    continue
                if "".join(cells[width:]).strip():
                    problem = f"{len(cells)} cells under {width} headers. Quote a cell that holds {self.separator!r}"
                    raise InputError(f"{self.path}, {place} has {problem}.")
                yield place, cells[:width] + [""] * (width - len(cells))

    def _parquet_rows(self) -> Iterator[tuple[str, list[Any]]]:
        for number, cells in enumerate(chain.from_iterable(map(self._rows_of_part, self._parts)), 1):
            yield f"row {number}", list(cells)

    def _rows_of_part(self, part: Path) -> Iterator[tuple[Any, ...]]:
        with self._parquet(part) as parquet:
            if parquet.schema_arrow.names != self.header:
                raise InputError(f"{part} has other columns than {self._parts[0].name}, so they are not one table.")
            for batch in parquet.iter_batches(4096):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    @staticmethod
    @contextmanager
    def _parquet(path: Path) -> Iterator[Any]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            with pq.ParquetFile(path) as parquet:
                yield parquet
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{path} is not a readable Parquet file: {error}") from None


@dataclass(frozen=True)
class Row:
    place: str
    """The file and line, for `flopslib.errors.about`."""
    values: dict[str, Any]
    """The cells that are not empty, by `column_key`, with the numbers read."""
    cells: dict[str, Any]
    """Every cell as it stands, None where empty, by its header as typed."""


def read_table(path: Path, columns: Mapping[str, type]) -> Iterator[Row]:
    """The rows of a table. `columns` has the known columns' types: `int` and `float` ones are read as numbers."""
    try:
        table = Table(path, lambda header: column_key(header) in columns)
    except NoHeaderError as error:
        raise NoHeaderError(f"{error} The columns are: {', '.join(columns)}.") from None
    keys = [column_key(header) for header in table.header]
    if repeated := [key for key in columns if keys.count(key) > 1]:
        raise InputError(f"{path} has more than one column named {repeated[0]}.")
    for place, cells in table.rows():
        values = {}
        for column, (key, cell) in enumerate(zip(keys, cells, strict=True)):
            if cell is not None and (kind := columns.get(key)) in (int, float):
                with about(f"{place}, {key}"):
                    cell = table.number(cell, column, whole=kind is int)
            elif cell is not None and columns.get(key) is str:
                cell = str(cell)
            if key and cell is not None:
                values[key] = cell
        yield Row(place, values, {header: cell for header, cell in zip(table.header, cells, strict=True) if header})


def _tidy(cell: Any) -> Any:
    if not isinstance(cell, str):
        return None if cell != cell else cell  # NaN is how pandas leaves a cell empty.
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell or None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as Parquet.") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a readable CSV file: {error}.") from None


def bounded_lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise csv.Error(f"a line is over {MAX_LINE_CHARACTERS:,} characters")
        yield line


def _reader(lines: Any, separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
