"""ERNIE 4.5, dense and MoE."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import feeding
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.keys import Depth, aliased
from flopslib.ops import Component, Op, Scale
from flopslib.validation import Count, Size


class Ernie45(GroupedQueryDecoder):
    vocab_size: Size = 103424
    hidden_size: Size = 1024
    num_hidden_layers: Depth = 18
    num_attention_heads: Size = 16
    num_key_value_heads: Size | None = 2
    head_dim: Size | None = 128
    intermediate_size: Size = 3072
    use_bias: bool | None = False
    tie_word_embeddings: bool | None = True

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=bool(self.use_bias), out_bias=bool(self.use_bias))

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, bias=bool(self.use_bias))


class ErnieExperts(Ernie45):
    hidden_size: Size = 2560
    num_hidden_layers: Depth = 28
    num_attention_heads: Size = 20
    num_key_value_heads: Size | None = 4
    head_dim: Size | None = None
    intermediate_size: Size = 12288
    moe_num_experts: Size = aliased(64, "num_experts", "moe_num_experts")
    moe_k: Size = aliased(6, "num_experts_per_tok", "moe_k")
    moe_num_shared_experts: Count = 2

    def shared(self, inner: int) -> tuple[Op, ...]:
        inner *= self.moe_num_shared_experts
        return blocks.shared_expert("shared_experts", self.hidden_size, inner, bias=bool(self.use_bias and inner))

    def routed(self, inner: int, **options: Any) -> Block:
        experts = self.moe_num_experts
        moe = blocks.mixture_of_experts(self.hidden_size, inner, experts=experts, top_k=self.moe_k, **options)
        # Other families keep the router's balancing bias in a buffer. Here it is a parameter.
        return feeding(moe, "gate", Scale("gate.moe_statics", Component.ROUTER, (), experts, 0, detached=True))


class Ernie45Moe(ErnieExperts):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"moe_layer_start_index": (0, 2), "moe_layer_end_index": (-1, 2)}

    moe_intermediate_size: Size = 1536
    moe_layer_start_index: Count = 1
    moe_layer_end_index: int = -1
    moe_layer_interval: Size = 1

    def feed_forward(self, index: int) -> Block:
        last = self.num_hidden_layers if self.moe_layer_end_index == -1 else self.moe_layer_end_index
        if (index + 1) % self.moe_layer_interval or not self.moe_layer_start_index <= index <= last:
            return super().feed_forward(index)
        return self.routed(self.moe_intermediate_size, shared=self.shared(self.moe_intermediate_size))

    def mtp_layer(self) -> Layer:
        """It is built as the first layer is, which has no experts in the released models."""
        return self.layer(0)

    def head(self) -> Layer:
        return self.head_after(blocks.rms_norm("norm", self.hidden_size), bias=bool(self.use_bias))
