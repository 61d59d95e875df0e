"""Llama, whose layout Granite shares, and Mistral, Mixtral and Phi-3."""

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.families.base import FULL, SLIDING, GroupedQueryDecoder, PatternedDecoder
from flopslib.families.keys import Depth, aliased
from flopslib.validation import Size


class _LlamaShape(GroupedQueryDecoder):
    vocab_size: Size = 32000
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32


class Llama(_LlamaShape):
    intermediate_size: Size = 11008
    attention_bias: bool = False
    mlp_bias: bool = False

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias)

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, bias=self.mlp_bias)


class Mistral(_LlamaShape, PatternedDecoder):
    """`transformers` builds a Mistral config that has `layer_types` as Ministral, which honours them."""

    num_key_value_heads: Size | None = 8
    intermediate_size: Size = 14336
    sliding_window: Size | None = 4096

    def pattern(self, index: int) -> str:
        return SLIDING if self.sliding_window else FULL

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.sliding_window if self.layer_is(index, SLIDING) else None)

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class Mixtral(_LlamaShape):
    num_key_value_heads: Size | None = 8
    intermediate_size: Size = 14336
    sliding_window: Size | None = None
    num_local_experts: Size = aliased(8, "num_experts", "num_local_experts")
    num_experts_per_tok: Size = 2

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.sliding_window)

    def feed_forward(self, index: int) -> Block:
        return blocks.mixture_of_experts(
            self.hidden_size, self.intermediate_size, experts=self.num_local_experts, top_k=self.num_experts_per_tok
        )


class Phi3(_LlamaShape):
    vocab_size: Size = 32064
    hidden_size: Size = 3072
    intermediate_size: Size = 8192
    sliding_window: Size | None = None

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.sliding_window, fused="qkv_proj")

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, form=blocks.FUSED)
