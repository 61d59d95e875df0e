"""Beam."""

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import feeding, output_gated
from flopslib.families.base import FULL, WindowedDecoder, full_every
from flopslib.families.keys import Depth
from flopslib.families.sparse_layers import SparseLayers
from flopslib.ops import Component, Scale
from flopslib.validation import Size


class Beam(WindowedDecoder, SparseLayers):
    vocab_size: Size = 151936
    hidden_size: Size = 5120
    num_hidden_layers: Depth = 52
    num_attention_heads: Size = 48
    num_key_value_heads: Size = 8
    head_dim: Size = 128
    attention_bias: bool = False
    sliding_window: Size | None = 512
    intermediate_size: Size = 20480
    moe_intermediate_size: Size = 2560
    num_experts: Size = 256

    def pattern(self, index: int) -> str:
        return FULL if index == self.num_hidden_layers - 1 else full_every(6, index)

    def starts_dense(self, index: int) -> bool:
        return index < 3

    def mixer(self, index: int) -> Block:
        bias = self.attention_bias
        attention = self.attention(window=self.window(index), qkv_bias=bias, out_bias=bias, qk_norm=True)
        gate_bias = Scale("gate_bias", Component.ATTENTION_PROJ, ("gate_proj",), self.num_attention_heads, 0)
        return feeding(output_gated(attention, "gate_proj"), "o_proj", gate_bias)

    def sparse(self) -> Block:
        return self.experts(self.num_experts)

    def layer(self, index: int) -> Layer:
        return blocks.sandwich_layer(self.hidden_size, self.mixer(index), self.feed_forward(index))
