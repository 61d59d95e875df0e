"""How a config's keys are read and edited."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, ConfigDict, Field, field_validator, model_validator
from pydantic_core import PydanticUseDefault

from flopslib.errors import InputError, unknown
from flopslib.validation import Count, Settings, Size

MAX_LAYERS = 10_000
Depth = Annotated[Size, Field(le=MAX_LAYERS)]
Ratio = Annotated[float, Field(gt=0, le=1000)]

_SYNONYMS = (
    ("num_experts", "num_local_experts", "n_routed_experts", "moe_num_experts"),
    ("num_experts_per_tok", "num_experts_per_token", "top_k_experts", "moe_top_k", "moe_topk", "moe_k"),
)
"""What different model types call one thing. An edit may use any of these, so that it suits a grid of models."""


def aliased(default: object, *keys: str) -> Any:
    """A field that `transformers` reads under several keys, its own name among them. The first that is set wins."""
    return Field(default, validation_alias=AliasChoices(*keys))


def spelt(spellings: Mapping[Any, str]) -> BeforeValidator:
    """For a list with an entry per layer, which may hold other `spellings`, or be a string of their letters."""

    def respell(entries: Any) -> Any:
        if not isinstance(entries, list | tuple | str):
            return entries
        return [spellings.get(entry, str(entry)) if isinstance(entry, str | int) else entry for entry in entries]

    return BeforeValidator(respell)


def _default_if_null(value: object) -> object:
    if value is None:
        raise PydanticUseDefault
    return value


Pattern = Annotated[Size, BeforeValidator(_default_if_null)]
Offset = Annotated[Count, BeforeValidator(_default_if_null)]
"""These two give the rule for a list of layers. A config that holds the list may leave them null."""


def _refuse_if_set(value: object) -> object:
    if value:
        raise ValueError("this option cannot be counted")
    return value


Uncountable = Annotated[object, AfterValidator(_refuse_if_set)]
"""An option that changes the model in a way that the family does not describe."""


def unknown_key(key: str, known: set[str]) -> InputError:
    """The error for an edit of a key that is not read."""
    return unknown("key", key, known, "Only keys that bear on the count can be set.")


def fitted(key: str, entries: tuple[Any, ...], depth: int) -> tuple[Any, ...]:
    """A list per layer for another depth: its start, or the continuation of what its last three quarters repeat."""
    if depth <= len(entries):
        return entries[:depth]
    tail = entries[len(entries) // 4 :]
    for period in range(1, len(tail) // 2 + 1):
        if tail[period:] == tail[:-period]:
            return (entries + tail[-period:] * (depth // period))[:depth]
    raise InputError(f"{key} lists {len(entries)} layers that do not repeat, so for {depth} layers set it as well.")


class ConfigPart(Settings):
    """A config as `transformers` reads it, so keys that do not bear on the count pass unread."""

    model_config = ConfigDict(extra="ignore")

    @classmethod
    @cache
    def other_names(cls) -> dict[str, str]:
        """The field that each alias sets."""
        choices = {name: field.validation_alias for name, field in cls.model_fields.items()}
        lists = {name: alias.choices for name, alias in choices.items() if isinstance(alias, AliasChoices)}
        return {str(key): name for name, keys in lists.items() for key in keys}

    @classmethod
    @cache
    def editable(cls) -> dict[str, str]:
        """The field that an edit of each key sets."""
        own = {name: name for name in cls.model_fields} | cls.other_names()
        return {key: own[known] for keys in _SYNONYMS for known in keys if known in own for key in keys} | own

    @model_validator(mode="before")
    @classmethod
    def _skip_null_aliases(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        fields = cls.other_names()
        filled = {name for key, name in fields.items() if values.get(key) is not None}
        nulls = [key for key, name in fields.items() if name in filled and values.get(key, key) is None]
        return {key: value for key, value in values.items() if key not in nulls} if nulls else values

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_long_lists(cls, value: Any) -> Any:
        if isinstance(value, list | tuple | str | dict) and len(value) > MAX_LAYERS:
            raise ValueError(f"should have at most {MAX_LAYERS:,} entries")
        return value

    def given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}

    def edited(self, edits: Mapping[str, Any]) -> Self:
        """A copy with other values. Here an unread key is an error: whoever typed it expects an effect."""
        values, names = self.given(), self.editable()
        for key, value in edits.items():
            if not (name := names.get(key)):
                raise unknown_key(key, self.known_keys())
            part = getattr(self, name)
            values[name] = part.edited(value) if isinstance(part, ConfigPart) and isinstance(value, Mapping) else value
        return self.read(values)
