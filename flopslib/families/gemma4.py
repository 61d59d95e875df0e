"""The decoder of Gemma 4."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, field_validator

from flopslib import blocks
from flopslib.architecture import Architecture, Block, Layer
from flopslib.blocks import gemma4
from flopslib.errors import InputError
from flopslib.families.base import FULL, OLD_LAYER_TYPES, full_every
from flopslib.families.gemma import Gemma2
from flopslib.families.keys import Depth, spelt
from flopslib.validation import Count, Settings, Size


class _Heads(Settings):
    """What `per_layer_config` may change in a layer."""

    head_dim: Size | None = None
    num_key_value_heads: Size | None = None


def _end_in_full_attention(types: tuple[str, ...] | None) -> tuple[str, ...] | None:
    return types and (*types[:-1], FULL)


class Gemma4Text(Gemma2):
    vocab_size: Size = 262144
    num_hidden_layers: Depth = 30
    layer_types: Annotated[tuple[str, ...] | None, spelt(OLD_LAYER_TYPES), AfterValidator(_end_in_full_attention)] = (
        None
    )
    sliding_window: Size = 512
    use_bidirectional_attention: str | None = None
    global_head_dim: Size = 512
    num_global_key_value_heads: Size | None = None
    per_layer_config: dict[int, _Heads] | None = None
    """Saved configs hold this in place of the two keys above."""
    attention_k_eq_v: bool = False
    num_kv_shared_layers: Count = 0
    use_double_wide_mlp: bool = False
    vocab_size_per_layer_input: Count = 262144
    hidden_size_per_layer_input: Count | None = 256
    enable_moe_block: bool = False
    num_experts: Count | None = None
    top_k_experts: Count | None = None
    moe_intermediate_size: Count | None = None

    @field_validator("use_bidirectional_attention")
    @classmethod
    def _refuse_encoders_of_text(cls, scope: str | None) -> str | None:
        if scope not in (None, "vision"):
            raise ValueError("only null and 'vision' can be counted")
        return scope

    def pattern(self, index: int) -> str:
        return FULL if index == self.num_hidden_layers - 1 else full_every(6, index)

    def edited(self, edits: Mapping[str, Any]) -> Self:
        if not edits or "per_layer_config" not in self.model_fields_set:
            return super().edited(edits)
        # Go back to the global keys that the saved form came from, so that an edit reaches every layer.
        depth, values = range(self.num_hidden_layers), self.given()
        del values["per_layer_config"]
        kv_heads, head_dim = self._heads(depth[-1])
        plain = self.read(values | {"global_head_dim": head_dim, "num_global_key_value_heads": kv_heads})
        if all(plain._heads(index) == self._heads(index) for index in depth):
            return plain.edited(edits)
        if masked := edits.keys() & {"global_head_dim", "num_global_key_value_heads"}:
            raise InputError(f"The config's own per_layer_config overrides {min(masked)}.")
        return super().edited(edits)

    def embedding(self) -> Layer:
        if not (size := self.hidden_size_per_layer_input):
            return super().embedding()
        entries, depth = self.vocab_size_per_layer_input, self.num_hidden_layers
        return *super().embedding(), gemma4.per_layer_embedding(entries, self.hidden_size, depth, size)

    def mixer(self, index: int) -> Block:
        window = self.window(index)
        return gemma4.sharing_attention(
            self.hidden_size,
            self.num_attention_heads,
            *self._heads(index),
            window=window,
            bias=self.attention_bias,
            k_eq_v=self.attention_k_eq_v and not window,
            borrows=self._borrows(index),
        )

    def feed_forward(self, index: int) -> Block:
        width, inner = self.hidden_size, self.intermediate_size
        if self.use_double_wide_mlp and self._borrows(index):
            inner *= 2
        if not self.enable_moe_block:
            return blocks.mlp(width, inner)
        experts, top_k, expert_inner = self.num_experts, self.top_k_experts, self.moe_intermediate_size
        if not (experts and top_k and expert_inner):
            raise InputError("enable_moe_block needs num_experts, top_k_experts and moe_intermediate_size.")
        return gemma4.experts_beside_mlp(width, inner, expert_inner, experts=experts, top_k=top_k)

    def layer(self, index: int) -> Layer:
        size = self.hidden_size_per_layer_input
        return super().layer(index) + (gemma4.per_layer_input(self.hidden_size, size) if size else ())

    def architecture(self) -> Architecture:
        depth, shared = self.num_hidden_layers, self.num_kv_shared_layers
        if shared and set(map(self.window, range(depth - shared))) != set(map(self.window, range(depth))):
            raise InputError(f"num_kv_shared_layers ({shared}) leaves a layer type with no keys and values to share.")
        return super().architecture()

    def _borrows(self, index: int) -> bool:
        return index >= self.num_hidden_layers - self.num_kv_shared_layers

    def _heads(self, index: int) -> tuple[int, int]:
        """A layer's key-value heads and their width."""
        kv_heads = head_dim = None
        if "per_layer_config" in self.model_fields_set:
            if own := (self.per_layer_config or {}).get(index):
                kv_heads, head_dim = own.num_key_value_heads, own.head_dim
        elif not self.window(index):
            kv_heads, head_dim = self.attention_k_eq_v and self.num_global_key_value_heads, self.global_head_dim
        return kv_heads or self.num_key_value_heads, head_dim or self.head_dim


class Gemma4UnifiedText(Gemma4Text):
    hidden_size_per_layer_input: ClassVar[None] = None  # type: ignore[misc]
    enable_moe_block: ClassVar[bool] = False  # type: ignore[misc]

    sliding_window: Size = 1024
    use_bidirectional_attention: str | None = "vision"
