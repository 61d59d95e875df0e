"""What all families share. A family's fields are the config keys it reads, with the defaults of `transformers`."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import model_validator

from flopslib import blocks
from flopslib.architecture import Architecture, Block, Layer
from flopslib.errors import InputError, unknown
from flopslib.families.keys import ConfigPart, Depth, Uncountable, fitted, spelt
from flopslib.validation import Size

FULL, SLIDING, LINEAR, INDEXED = "full_attention", "sliding_attention", "linear_attention", "indexed_attention"
DENSE, SPARSE = "dense", "sparse"
OLD_LAYER_TYPES = {
    "attention": FULL,
    "mamba": LINEAR,
    "deepseek_sparse_attention": INDEXED,
    "minimax_m3_sparse": INDEXED,
}

Rules = dict[str, Callable[[int], object]]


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
    per_layer_config: Uncountable = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_models(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        if not values.get("is_causal", True):
            raise ValueError("A model with is_causal off cannot be counted")
        if values.get("text_config") and "hidden_size" not in values:
            raise ValueError("This model type is a decoder alone, and does not read the keys in text_config")
        return values

    def rules(self) -> Rules:
        """For each key that may list something per layer, the rule that fills it in from the other keys."""
        return {}

    def entry(self, key: str, index: int, *choices: object) -> object:
        """A layer's entry in the list `key`, or by its rule if the config has no such list."""
        listed = getattr(self, key)
        if listed is None:
            return self.rules()[key](index)
        if len(listed) != self.num_hidden_layers:
            raise InputError(f"{key} lists {len(listed)} layers, but num_hidden_layers is {self.num_hidden_layers}.")
        if listed[index] not in choices:
            raise unknown(f"entry of {key}", listed[index], map(str, choices))
        return listed[index]

    def derived_lists(self) -> dict[str, object]:
        """What the rules give for the lists that the config spells out."""
        rules = {key: rule for key, rule in self.rules().items() if getattr(self, key) is not None}
        return {key: tuple(map(rule, range(self.num_hidden_layers))) for key, rule in rules.items()}

    def edited(self, edits: Mapping[str, Any]) -> Self:
        # Saved configs spell their lists out. Kept, such a list would mask an edit of the keys that it came from.
        before = self.derived_lists()
        edited = super().edited({key: None for key in before if before[key] == getattr(self, key)} | dict(edits))
        if "num_hidden_layers" in edits:
            edited = edited.with_lists_fitted()
        if before and edited.num_hidden_layers == self.num_hidden_layers:
            for key, derived in edited.derived_lists().items():
                if derived != before.get(key, derived) and edited.architecture() == self.architecture():
                    raise InputError(f"The config's own {key} overrides this edit. Set {key} to null as well.")
        return edited

    def with_lists_fitted(self) -> Self:
        depth, lists = self.num_hidden_layers, {key: getattr(self, key) for key in self.listed_keys()}
        unfit = {key: listed for key, listed in lists.items() if isinstance(listed, tuple) and len(listed) != depth}
        return (
            Family.edited(self, {key: fitted(key, listed, depth) for key, listed in unfit.items()}) if unfit else self
        )

    def listed_keys(self) -> set[str]:
        """The keys that may hold an entry for each layer."""
        return set(self.rules())

    def mixer(self, index: int) -> Block:
        raise NotImplementedError

    def feed_forward(self, index: int) -> Block:
        raise NotImplementedError

    def layer(self, index: int) -> Layer:
        return blocks.pre_norm_layer(self.hidden_size, self.mixer(index), self.feed_forward(index))

    def embedding(self) -> Layer:
        return blocks.embedding(self.vocab_size, self.hidden_size)

    def head(self) -> Layer:
        return self.head_after(blocks.rms_norm("norm", self.hidden_size))

    def head_after(self, norm: Block, bias: bool = False) -> Layer:
        return blocks.head(self.vocab_size, self.hidden_size, bool(self.tie_word_embeddings), norm, bias)

    def mtp_layer(self) -> Layer | None:
        """The layer that multi-token prediction adds, where that is not like the last one."""
        return None

    def mtp_merge(self) -> Layer | None:
        return None

    def architecture(self) -> Architecture:
        # Equal blocks are one object, so their ids tell layers apart without hashing each operation.
        distinct: dict[tuple[int, ...], Layer] = {}
        layers = map(self.layer, range(self.num_hidden_layers))
        stack = tuple([distinct.setdefault(tuple(map(id, layer)), layer) for layer in layers])
        return Architecture(
            self.embedding(), stack, self.head(), mtp_layer=self.mtp_layer(), mtp_merge=self.mtp_merge()
        )


class GroupedQueryDecoder(Decoder):
    num_key_value_heads: Size | None = None
    head_dim: Size | None = None

    def attention(self, **options: Any) -> Block:
        heads = self.num_attention_heads
        head_dim = self.head_dim or self.hidden_size // heads
        if not head_dim:
            raise InputError(f"num_attention_heads ({heads}) exceeds hidden_size ({self.hidden_size}).")
        return blocks.attention(self.hidden_size, heads, self.num_key_value_heads or heads, head_dim, **options)


class Patterned(Decoder):
    """Layers of several types, listed in `layer_types` or else following the family's pattern."""

    layer_types: Annotated[tuple[str, ...] | None, spelt(OLD_LAYER_TYPES)] = None

    def pattern(self, index: int) -> str:
        raise NotImplementedError

    def rules(self) -> Rules:
        return super().rules() | {"layer_types": self.pattern}

    def layer_is(self, index: int, kind: str) -> bool:
        """Whether a layer is of `kind`, where the only other type is full attention."""
        return self.entry("layer_types", index, kind, FULL) == kind


class PatternedDecoder(Patterned, GroupedQueryDecoder):
    """Its attention layers have grouped-query attention."""


class WindowedDecoder(PatternedDecoder):
    """Sliding-window layers among those of full attention."""

    sliding_window: Size | None = 4096

    def window(self, index: int) -> int | None:
        if not self.layer_is(index, SLIDING):
            return None
        if not self.sliding_window:
            raise InputError(f"Layer {index} is {SLIDING}, which needs a sliding_window.")
        return self.sliding_window


def full_every(interval: int, index: int, otherwise: str = SLIDING) -> str:
    """The pattern in which each run of `interval` layers ends in one of full attention."""
    return otherwise if (index + 1) % interval else FULL
