"""Phi-1 and Phi-2, and Phi-3.5-MoE."""

from dataclasses import replace
from typing import Literal

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import renamed, side_by_side
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.keys import Depth
from flopslib.ops import Scale
from flopslib.validation import Size


@blocks.reused
def _with_layer_norms(attention: Block) -> Block:
    """The norms of its queries and keys have a bias as well as a weight."""
    ops = tuple(replace(op, size=2 * op.size) if isinstance(op, Scale) else op for op in attention.ops)
    return renamed(attention._replace(ops=ops), q_norm="q_layernorm", k_norm="k_layernorm")


class Phi(GroupedQueryDecoder):
    vocab_size: Size = 51200
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 24
    num_attention_heads: Size = 32
    qk_layernorm: bool = False
    intermediate_size: Size = 8192

    def layer(self, index: int) -> Layer:
        width = self.hidden_size
        attention = self.attention(qkv_bias=True, out_bias=True, qk_norm=self.qk_layernorm, out="dense")
        attention = _with_layer_norms(attention)
        mlp = blocks.mlp(width, self.intermediate_size, bias=True, form=blocks.MlpForm(("fc1",), "fc2"))
        return blocks.layer_norm("input_layernorm", width), side_by_side(attention, mlp)

    def head(self) -> Layer:
        return self.head_after(blocks.layer_norm("final_layernorm", self.hidden_size), bias=True)


class Phimoe(GroupedQueryDecoder):
    vocab_size: Size = 32064
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    num_key_value_heads: Size = 8
    attention_bias: bool = False
    sliding_window: Size | None = None
    intermediate_size: Size = 6400
    num_local_experts: Size = 16
    num_experts_per_tok: Literal[2] = 2
    """Its router picks two experts, whatever the config says."""
    lm_head_bias: bool = False

    def layer(self, index: int) -> Layer:
        width, bias, top_k = self.hidden_size, self.attention_bias, self.num_experts_per_tok
        attention = self.attention(window=self.sliding_window, qkv_bias=bias, out_bias=bias)
        experts = blocks.mixture_of_experts(
            width, self.intermediate_size, experts=self.num_local_experts, top_k=top_k, router="router"
        )
        return blocks.pre_norm_layer(width, attention, experts, blocks.layer_norm)

    def head(self) -> Layer:
        return self.head_after(blocks.layer_norm("norm", self.hidden_size), self.lm_head_bias)
