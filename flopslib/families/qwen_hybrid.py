"""Qwen3-Next and Qwen3.5: Gated DeltaNet, with gated full attention in every few layers."""

from typing import ClassVar

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.families.base import LINEAR, PatternedDecoder, full_every
from flopslib.families.keys import Depth, Pattern
from flopslib.families.qwen import GatedSharedExpert, InterleavedExperts
from flopslib.validation import Count, Size


class Hybrid(PatternedDecoder):
    fused_projections: ClassVar[bool] = False

    num_attention_heads: Size = 16
    num_key_value_heads: Size = 2
    head_dim: Size = 256
    attention_bias: bool = False
    full_attention_interval: Pattern = 4
    linear_num_key_heads: Size = 16
    linear_num_value_heads: Size = 32
    linear_key_head_dim: Size = 128
    linear_value_head_dim: Size = 128
    linear_conv_kernel_dim: Size = 4

    def pattern(self, index: int) -> str:
        return full_every(self.full_attention_interval, index, LINEAR)

    def gated_attention(self) -> Block:
        return self.attention(
            qkv_bias=self.attention_bias, out_bias=self.attention_bias, qk_norm=True, output_gate=True
        )

    def mtp_layer(self) -> Layer:
        feed_forward = self.feed_forward(self.num_hidden_layers - 1)
        return blocks.pre_norm_layer(self.hidden_size, self.gated_attention(), feed_forward)

    def mixer(self, index: int) -> Block:
        if not self.layer_is(index, LINEAR):
            return self.gated_attention()
        return blocks.gated_delta_net(
            self.hidden_size,
            key_heads=self.linear_num_key_heads,
            value_heads=self.linear_num_value_heads,
            key_dim=self.linear_key_head_dim,
            value_dim=self.linear_value_head_dim,
            kernel=self.linear_conv_kernel_dim,
            fused=self.fused_projections,
        )


class Qwen3Next(Hybrid, InterleavedExperts, GatedSharedExpert):
    fused_projections = True

    vocab_size: Size = 151936
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 48
    intermediate_size: Size = 5632
    num_experts: Count = 512
    num_experts_per_tok: Size = 10
    moe_intermediate_size: Size = 512
    shared_expert_intermediate_size: Count = 512


class Qwen35Text(Hybrid):
    vocab_size: Size = 248320
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_key_value_heads: Size = 4
    intermediate_size: Size = 12288

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class Qwen35MoeText(Hybrid, GatedSharedExpert):
    vocab_size: Size = 248320
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 40
    num_experts: Size = 256
    num_experts_per_tok: Size = 8
    moe_intermediate_size: Size = 512
    shared_expert_intermediate_size: Count = 512
