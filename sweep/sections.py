"""The config sections that describe a workload and a budget."""

import re
from functools import cache, cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from flopslib import Batch, LoRA, Recipe
from flopslib.errors import InputError
from flopslib.validation import Count, Rate, Settings, Size

MAX_DOCUMENTS = 20_000_000
_TOKEN_COUNT = re.compile(r"(\d+\.?\d*) ?([kmbt])", re.IGNORECASE)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value or ()


def _as_grids(value: Any) -> Any:
    return [value] if isinstance(value, list) and value and not isinstance(value[0], list) else value or ()


def _token_count(value: Any) -> Any:
    """`15T` or `300B`. Token budgets are decimal, unlike sizes."""
    typed = _TOKEN_COUNT.fullmatch(value.strip()) if isinstance(value, str) else None
    return float(typed[1]) * 1000 ** (1 + "kmbt".index(typed[2].lower())) if typed else value


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


def label(name: str, **settings: Any) -> str:
    """`name key=value ...`, for the settings that are set."""
    return " ".join([name, *(f"{key}={value}" for key, value in sorted(settings.items()) if value)]).strip()


class Sequence(Settings):
    """What one row of a batch holds."""

    length: Size | None = None
    document_length: Size | None = None
    path: str | None = None
    """A file of real document lengths."""
    pack: bool = True
    """Documents share a row. Otherwise each is padded to `length`."""
    images: Annotated[tuple[tuple[Size, Size, Size], ...], BeforeValidator(_as_grids)] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.path and self.document_length:
            raise ValueError("Give sequence.path or sequence.document_length, not both")
        if not (self.length or self.path):
            raise ValueError("sequence.length is missing")
        if self.length and self.document_length and self.length // self.document_length > MAX_DOCUMENTS:
            raise ValueError(f"A row may hold at most {MAX_DOCUMENTS:,} documents")
        return self

    @property
    def label(self) -> str:
        kind = "full"
        if self.path or self.document_length:
            kind = "ragged" if not self.length else "packed" if self.pack else "padded"
        images = "+".join("x".join(map(str, grid)) for grid in self.images)
        return label(kind, document_length=self.document_length, path=self.path, images=images)

    @property
    def seq_len(self) -> int:
        return self.length or round(self.sample.tokens / self.sample.rows)

    @cached_property
    def rows(self) -> list[list[int]]:
        if self.path:
            from sweep.lengths import read_lengths

            return _fill_rows(read_lengths(Path(self.path).expanduser()), self.length, self.pack)
        assert self.length
        document = min(self.document_length or self.length, self.length)
        whole, rest = divmod(self.length, document) if self.pack else (1, 0)
        return [[document] * whole + [rest] * bool(rest)]

    @cached_property
    def sample(self) -> Batch:
        """Every row once. A step counts as its share of this."""
        return self.batch(len(self.rows))

    @cached_property
    def round_neighbours(self) -> tuple["Sequence", "Sequence"]:
        """The same at the powers of two around its length. A file's documents and images may fit no other length."""
        if self.path or self.images or not self.length:
            return self, self
        shorter, longer = 1 << (self.length.bit_length() - 1), 1 << (self.length - 1).bit_length()
        return _sequence(shorter, self.document_length, self.pack), _sequence(longer, self.document_length, self.pack)

    def batch(self, rows: int) -> Batch:
        if rows * sum(map(len, self.rows)) > MAX_DOCUMENTS * len(self.rows):
            raise InputError(f"A batch that is counted document by document may hold {MAX_DOCUMENTS:,} of them.")
        lengths = [length for row in islice(cycle(self.rows), rows) for length in row]
        return Batch(lengths, self.images * rows, rows, self.length)


@cache
def _sequence(length: int, document_length: int | None, pack: bool) -> Sequence:
    return Sequence(length=length, document_length=document_length, pack=pack)


def _fill_rows(documents: list[int], length: int | None, pack: bool) -> list[list[int]]:
    """Rows in the file's order. A document that is longer than a row is cut into rows, so no token is lost."""
    if length is None:
        return [[document] for document in documents]
    if sum(documents) // length > MAX_DOCUMENTS:
        raise InputError(f"These documents fill over {MAX_DOCUMENTS:,} rows of {length} tokens, which is the limit.")
    rows: list[list[int]] = []
    room = 0
    for document in documents:
        for start in range(0, document, length):
            piece = min(length, document - start)
            if not pack or piece > room:
                rows.append([])
                room = length
            rows[-1].append(piece)
            room -= piece
    return rows


class BatchSize(Settings):
    size: Size


class Task(Settings):
    """What is trained. Without `lora`, `rank` and `targets` have no effect."""

    lora: bool = False
    rank: Size = 16
    targets: Names = ("all-linear",)
    frozen: Names = ()
    forward_only: bool = False
    mtp_layers: Count = 0

    @cached_property
    def recipe(self) -> Recipe:
        lora = LoRA(self.rank, self.targets) if self.lora else None
        return Recipe(lora, self.frozen, self.forward_only, mtp_layers=self.mtp_layers)

    @property
    def label(self) -> str:
        lora = self.recipe.lora
        name = "forward" if self.forward_only else "lora" if lora else "pretrain"
        adapters = {"rank": lora.rank, "targets": "+".join(lora.targets)} if lora else {}
        return label(name, frozen="+".join(self.recipe.frozen), mtp_layers=self.mtp_layers, **adapters)


class Budget(Settings):
    tokens: Annotated[Rate, BeforeValidator(_token_count)] | None = None
    price_per_device_hour: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
