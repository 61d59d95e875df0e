"""OLMo 1 to 3, and OLMoE."""

from typing import Any

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.families.base import GroupedQueryDecoder, WindowedDecoder, full_every
from flopslib.families.keys import Depth, aliased
from flopslib.validation import Size


class _Olmo(GroupedQueryDecoder):
    vocab_size: Size = 50304
    attention_bias: bool = False

    def mixer(self, index: int, **options: Any) -> Block:
        bias = self.attention_bias
        return self.attention(qkv_bias=bias, out_bias=bias, qk_norm="all_heads", **options)


class Olmo2(_Olmo):
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    intermediate_size: Size = 11008

    def layer(self, index: int) -> Layer:
        width = self.hidden_size
        return blocks.post_norm_layer(width, self.mixer(index), blocks.mlp(width, self.intermediate_size))


class Olmo(Olmo2):
    """Its norms have no weights."""

    def layer(self, index: int) -> Layer:
        attention = self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias)
        return blocks.pre_norm_layer(
            self.hidden_size, attention, blocks.mlp(self.hidden_size, self.intermediate_size), blocks.bare_norm
        )

    def head(self) -> Layer:
        return self.head_after(blocks.bare_norm("norm", self.hidden_size))


class Olmo3(Olmo2, WindowedDecoder):
    def pattern(self, index: int) -> str:
        return full_every(4, index)

    def mixer(self, index: int, **options: Any) -> Block:
        return super().mixer(index, window=self.window(index))


class Olmoe(_Olmo):
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 16
    num_attention_heads: Size = 16
    intermediate_size: Size = 2048
    num_experts: Size = aliased(64, "num_local_experts", "num_experts")
    num_experts_per_tok: Size = 8

    def feed_forward(self, index: int) -> Block:
        return blocks.mixture_of_experts(
            self.hidden_size, self.intermediate_size, experts=self.num_experts, top_k=self.num_experts_per_tok
        )
