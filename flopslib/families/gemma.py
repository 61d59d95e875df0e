"""Gemma, Gemma 2 and the decoder of Gemma 3."""

from typing import Any

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.families.base import GroupedQueryDecoder, WindowedDecoder, full_every
from flopslib.families.keys import Depth, Pattern, Uncountable
from flopslib.validation import Size


class Gemma(GroupedQueryDecoder):
    vocab_size: Size = 256000
    hidden_size: Size = 3072
    num_hidden_layers: Depth = 28
    num_attention_heads: Size = 16
    num_key_value_heads: Size = 16
    head_dim: Size = 256
    attention_bias: bool = False
    use_bidirectional_attention: Uncountable = None
    intermediate_size: Size = 24576
    tie_word_embeddings: bool | None = True

    def attention(self, **options: Any) -> Block:
        return super().attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias, **options)

    def mixer(self, index: int) -> Block:
        return self.attention()

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class Gemma2(Gemma, WindowedDecoder):
    hidden_size: Size = 2304
    num_hidden_layers: Depth = 26
    num_attention_heads: Size = 8
    num_key_value_heads: Size = 4
    intermediate_size: Size = 9216

    def pattern(self, index: int) -> str:
        return full_every(2, index)

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.window(index))

    def layer(self, index: int) -> Layer:
        return blocks.sandwich_layer(self.hidden_size, self.mixer(index), self.feed_forward(index))


class Gemma3Text(Gemma2):
    vocab_size: Size = 262208
    sliding_window_pattern: Pattern = 6

    def pattern(self, index: int) -> str:
        return full_every(self.sliding_window_pattern, index)

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.window(index), qk_norm=True)
