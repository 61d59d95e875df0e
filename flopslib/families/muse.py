"""The decoders of Muse Glimmer and Muse Spark."""

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import feeding, output_gated, renamed
from flopslib.families.base import FULL, SLIDING, WindowedDecoder
from flopslib.families.keys import Depth
from flopslib.families.sparse_layers import SparseLayers
from flopslib.ops import Component, Scale
from flopslib.validation import Size


class _Muse(WindowedDecoder):
    vocab_size: Size = 202048
    attention_bias: bool = False
    sliding_window: Size | None = 2048

    def pattern(self, index: int) -> str:
        return SLIDING if (self.num_hidden_layers - 1 - index) % 4 else FULL

    def mixer(self, index: int) -> Block:
        bias = self.attention_bias
        return output_gated(self.attention(window=self.window(index), qkv_bias=bias, out_bias=bias), "gate_proj")


class MuseGlimmerText(_Muse):
    hidden_size: Size = 6656
    num_hidden_layers: Depth = 52
    num_attention_heads: Size = 32
    num_key_value_heads: Size = 2
    head_dim: Size = 128
    intermediate_size: Size = 19968

    def layer(self, index: int) -> Layer:
        width = self.hidden_size
        return blocks.sandwich_layer(width, self.mixer(index), blocks.mlp(width, self.intermediate_size))


class MuseSparkText(_Muse, SparseLayers):
    hidden_size: Size = 8192
    num_hidden_layers: Depth = 62
    num_attention_heads: Size = 128
    num_key_value_heads: Size = 16
    head_dim: Size = 64
    intermediate_size: Size = 16384
    moe_hidden_size: Size = 4096
    moe_intermediate_size: Size = 4096
    num_local_experts: Size = 256

    def starts_dense(self, index: int) -> bool:
        return False

    def sparse(self) -> Block:
        latent, top_k = self.moe_hidden_size, self.num_experts_per_tok
        moe = blocks.mixture_of_experts(
            self.hidden_size, self.moe_intermediate_size, experts=self.num_local_experts, top_k=top_k, latent=latent
        )
        moe = renamed(moe, fc1_latent_proj="pre_expert_proj", fc2_latent_proj="post_expert_proj")
        before = Scale("pre_expert_norm", Component.NORM, ("pre_expert_proj",), latent, latent)
        after = Scale("experts.post_expert_norm", Component.NORM, ("experts.down_proj",), latent, top_k * latent)
        return feeding(feeding(moe, "experts.gate_up_proj", before), "post_expert_proj", after)

    def layer(self, index: int) -> Layer:
        def scale(name: str) -> Block:
            return blocks.rms_norm(name, self.hidden_size)

        return (
            scale("input_layernorm"),
            self.mixer(index),
            scale("post_attention_residual_gate"),
            scale("pre_feedforward_layernorm"),
            self.feed_forward(index),
            scale("post_feedforward_layernorm"),
            scale("post_feedforward_residual_gate"),
        )
