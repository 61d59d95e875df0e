"""Cohere's Command models, whose attention and MLP run side by side after one norm."""

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import side_by_side
from flopslib.families.base import GroupedQueryDecoder, WindowedDecoder, full_every
from flopslib.families.keys import Depth
from flopslib.validation import Size


class _Command(GroupedQueryDecoder):
    vocab_size: Size = 256000
    hidden_size: Size = 8192
    num_hidden_layers: Depth = 40
    num_attention_heads: Size = 64
    attention_bias: bool = False
    intermediate_size: Size = 22528
    tie_word_embeddings: bool | None = True

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)

    def layer(self, index: int) -> Layer:
        # Its LayerNorm has no bias, and so the weights of an RMS norm.
        norm = blocks.rms_norm("input_layernorm", self.hidden_size)
        return norm, side_by_side(self.mixer(index), self.feed_forward(index))


class Cohere(_Command):
    use_qk_norm: bool | None = False

    def mixer(self, index: int) -> Block:
        bias = self.attention_bias
        return self.attention(qkv_bias=bias, out_bias=bias, qk_norm="all_heads" if self.use_qk_norm else False)


class Cohere2(_Command, WindowedDecoder):
    sliding_window_pattern: Size = 4

    def pattern(self, index: int) -> str:
        return full_every(self.sliding_window_pattern, index)

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.window(index), qkv_bias=self.attention_bias, out_bias=self.attention_bias)
