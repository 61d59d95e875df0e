"""How a model is trained: all that bears on the count, apart from the model and the batch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypedDict

from pydantic import Field

from flopslib.errors import InputError, unknown
from flopslib.lora import LoRA
from flopslib.validation import Count, Settings, split_names

RECOMPUTE = ("none", "selective", "full")
CONVENTIONS = ("exact", "verl", "maxtext", "megatron")
MAX_MTP_LAYERS = 64


class RecipeKeywords(TypedDict, total=False):
    """The fields of a `Recipe`, for the calls that take them as keywords."""

    lora: LoRA | None
    frozen: Iterable[str]
    forward_only: bool
    recompute: str
    mtp_layers: int
    convention: str


class _Arguments(Settings):
    frozen: tuple[str, ...]
    forward_only: bool
    mtp_layers: Annotated[Count, Field(le=MAX_MTP_LAYERS)]


@dataclass(frozen=True)
class Recipe:
    lora: LoRA | None = None
    frozen: Iterable[str] = ()
    """Parts or modules that are not trained, and get no adapter. Kept as a sorted tuple."""
    forward_only: bool = False
    recompute: str = "none"
    """What backward runs again: nothing, the attention cores, or whole layers."""
    mtp_layers: int = 0
    convention: str = "exact"

    def __post_init__(self) -> None:
        if not isinstance(self.lora, LoRA | None):
            raise InputError(f"lora must be a flopslib.LoRA(rank, targets), not {self.lora!r:.80}.")
        for name, choices in (("recompute", RECOMPUTE), ("convention", CONVENTIONS)):
            if (choice := str(getattr(self, name)).lower()) not in choices:
                raise unknown(name, getattr(self, name), choices)
            vars(self)[name] = choice
        frozen = () if self.frozen is None else split_names(self.frozen)
        given = _Arguments.read({"frozen": frozen, "forward_only": self.forward_only, "mtp_layers": self.mtp_layers})
        vars(self).update(given, frozen=tuple(sorted(set(given.frozen))))

    @classmethod
    def read(cls, keywords: Mapping[str, Any]) -> Self:
        for keyword in keywords.keys() - RecipeKeywords.__optional_keys__:
            raise unknown("keyword", keyword, RecipeKeywords.__optional_keys__)
        return cls(**keywords)


FULL_TRAINING = Recipe()
