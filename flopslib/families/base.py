"""What all families share. A family's fields are the config keys it reads, with the defaults of `transformers`."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AliasChoices, ConfigDict, Field, field_validator, model_validator

from flopslib import blocks
from flopslib.architecture import Architecture, Block, Layer
from flopslib.errors import InputError, unknown
from flopslib.validation import Settings, Size

MAX_LAYERS = 10_000
Depth = Annotated[Size, Field(le=MAX_LAYERS)]

FULL, SLIDING, LINEAR = "full_attention", "sliding_attention", "linear_attention"
_OLD_LAYER_TYPES = {"attention": FULL, "mamba": LINEAR}


def aliased(default: int, *keys: str) -> Any:
    """A field that `transformers` reads under several keys, of which the first wins."""
    return Field(default, validation_alias=AliasChoices(*keys))


class ConfigPart(Settings):
    """A config as `transformers` reads it, so keys that do not bear on the count pass unread."""

    model_config = ConfigDict(extra="ignore")

    def edited(self, edits: Mapping[str, Any]) -> Self:
        """A copy with other values. Here an unread key is an error: whoever typed it expects an effect."""
        values = dict(self)
        for key, value in edits.items():
            if key not in self.known_keys():
                raise unknown("key", key, self.known_keys(), "Only keys that bear on the count can be set.")
            part = values.get(key)
            values[key] = part.edited(value) if isinstance(part, ConfigPart) and isinstance(value, Mapping) else value
        return self.read(values)


class Family(ConfigPart):
    def architecture(self) -> Architecture:
        raise NotImplementedError


class Decoder(Family):
    """A stack of pre-norm layers, each a token mixer and a feed-forward block."""

    vocab_size: Size
    hidden_size: Size
    num_hidden_layers: Depth
    num_attention_heads: Size
    tie_word_embeddings: bool | None = False

    @model_validator(mode="before")
    @classmethod
    def _refuse_per_layer_config(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and values.get("per_layer_config"):
            raise ValueError("A per_layer_config cannot be counted for this model type")
        return values

    def mixer(self, index: int) -> Block:
        raise NotImplementedError

    def feed_forward(self, index: int) -> Block:
        raise NotImplementedError

    def layer(self, index: int) -> Layer:
        return blocks.pre_norm_layer(self.hidden_size, self.mixer(index), self.feed_forward(index))

    def embedding(self) -> Layer:
        return blocks.embedding(self.vocab_size, self.hidden_size)

    def head(self) -> Layer:
        return blocks.head(self.vocab_size, self.hidden_size, bool(self.tie_word_embeddings))

    def architecture(self) -> Architecture:
        # Equal blocks are one object, so their ids tell layers apart without hashing each operation.
        distinct: dict[tuple[int, ...], Layer] = {}
        layers = map(self.layer, range(self.num_hidden_layers))
        stack = tuple([distinct.setdefault(tuple(map(id, layer)), layer) for layer in layers])
        return Architecture(self.embedding(), stack, self.head())


class GroupedQueryDecoder(Decoder):
    num_key_value_heads: Size | None = None
    head_dim: Size | None = None

    def attention(self, **options: Any) -> Block:
        heads = self.num_attention_heads
        head_dim = self.head_dim or self.hidden_size // heads
        if not head_dim:
            raise InputError(f"num_attention_heads ({heads}) exceeds hidden_size ({self.hidden_size}).")
        return blocks.attention(self.hidden_size, heads, self.num_key_value_heads or heads, head_dim, **options)


class PatternedDecoder(GroupedQueryDecoder):
    """Layers of several types, listed in `layer_types` or else following the family's pattern."""

    layer_types: tuple[str, ...] | None = None

    @field_validator("layer_types")
    @classmethod
    def _rename_old_types(cls, types: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return types and tuple(_OLD_LAYER_TYPES.get(name, name) for name in types)

    def pattern(self, index: int) -> str:
        raise NotImplementedError

    def layer_is(self, index: int, kind: str) -> bool:
        """Whether a layer is of `kind`, where the only other type is full attention."""
        if self.layer_types is None:
            return self.pattern(index) == kind
        if len(self.layer_types) != self.num_hidden_layers:
            raise InputError(
                f"layer_types lists {len(self.layer_types)} layers, but num_hidden_layers is {self.num_hidden_layers}."
            )
        if self.layer_types[index] not in (kind, FULL):
            raise unknown("layer type", self.layer_types[index], (kind, FULL))
        return self.layer_types[index] == kind

    def edited(self, edits: Mapping[str, Any]) -> Self:
        # Saved configs spell the pattern out. Kept, that list would mask an edit of the keys it came from.
        spelt_out = self.layer_types == tuple(map(self.pattern, range(self.num_hidden_layers)))
        return super().edited({"layer_types": None, **edits} if spelt_out else edits)
