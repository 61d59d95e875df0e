"""The decoder of Llama 4."""

from typing import Annotated

from pydantic import AfterValidator

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.errors import InputError
from flopslib.families.base import FULL, PatternedDecoder, Rules
from flopslib.families.keys import Depth
from flopslib.masks import ChunkedPairs
from flopslib.validation import Size

CHUNKED = "chunked_attention"


class Llama4Text(PatternedDecoder):
    vocab_size: Size = 202048
    hidden_size: Size = 5120
    num_hidden_layers: Depth = 48
    num_attention_heads: Size = 40
    num_key_value_heads: Size | None = 8
    head_dim: Size | None = 128
    attention_bias: bool = False
    attention_chunk_size: Size | None = 8192
    no_rope_layer_interval: Size = 4
    no_rope_layers: Annotated[tuple[int, ...] | None, AfterValidator(lambda listed: listed or None)] = None
    """Despite the name, 1 marks a layer that has rotary positions. Those layers are the chunked ones."""
    intermediate_size: Size = 8192
    intermediate_size_mlp: Size = 16384
    num_local_experts: Size = 16
    num_experts_per_tok: Size = 1
    interleave_moe_layer_step: Size = 1
    moe_layers: frozenset[int] | None = None

    def rules(self) -> Rules:
        return super().rules() | {"no_rope_layers": lambda index: (index + 1) % self.no_rope_layer_interval != 0}

    def derived_lists(self) -> dict[str, object]:
        spelt_out = {} if self.moe_layers is None else {"moe_layers": frozenset(self._interleaved())}
        return super().derived_lists() | spelt_out

    def pattern(self, index: int) -> str:
        return CHUNKED if self.attention_chunk_size and self.entry("no_rope_layers", index, 0, 1) else FULL

    def mixer(self, index: int) -> Block:
        pairs = None
        if self.layer_is(index, CHUNKED):
            if not self.attention_chunk_size:
                raise InputError(f"Layer {index} is {CHUNKED}, which needs an attention_chunk_size.")
            pairs = ChunkedPairs(self.attention_chunk_size)
        return self.attention(pairs=pairs, qkv_bias=self.attention_bias, out_bias=self.attention_bias)

    def feed_forward(self, index: int) -> Block:
        if index not in (self._interleaved() if self.moe_layers is None else self.moe_layers):
            return blocks.mlp(self.hidden_size, self.intermediate_size_mlp, name="feed_forward")
        return blocks.mixture_of_experts(
            self.hidden_size,
            self.intermediate_size,
            experts=self.num_local_experts,
            top_k=self.num_experts_per_tok,
            shared=blocks.shared_expert("shared_expert", self.hidden_size, self.intermediate_size),
            router="router",
            name="feed_forward",
        )

    def _interleaved(self) -> range:
        return range(self.interleave_moe_layer_step - 1, self.num_hidden_layers, self.interleave_moe_layer_step)
