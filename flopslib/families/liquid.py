"""Liquid's LFM2, dense and MoE: gated short convolutions among a few attention layers."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import renamed
from flopslib.errors import InputError
from flopslib.families.base import FULL, PatternedDecoder, Rules
from flopslib.families.keys import Depth, Ratio, aliased
from flopslib.ops import Component, DepthwiseConv, Linear
from flopslib.validation import Count, Size

CONVOLUTION = "conv"
_MLP = blocks.MlpForm(("w1", "w3"), "w2")


@blocks.reused
def _gated_convolution(width: int, kernel: int, bias: bool) -> Block:
    ops = (
        Linear("in_proj", Component.RECURRENCE_PROJ, blocks.IN, width, 3 * width, bias),
        DepthwiseConv("conv", Component.CONVOLUTION, ("in_proj",), width, kernel, bias),
        Linear("out_proj", Component.RECURRENCE_PROJ, ("conv",), width, width, bias),
    )
    return Block("conv", ops)


class _Liquid(PatternedDecoder):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "num_hidden_layers": (3,),
        "layer_types": ([CONVOLUTION, FULL, CONVOLUTION], [FULL, CONVOLUTION, FULL]),
        "block_ffn_dim_multiplier": (1.0, 1.3),
    }

    vocab_size: Size = 65536
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    num_key_value_heads: Size = 8
    conv_L_cache: Size = 3
    conv_bias: bool = False
    tie_word_embeddings: bool | None = aliased(True, "tie_embedding", "tie_word_embeddings")

    def mixer(self, index: int) -> Block:
        if self.layer_is(index, CONVOLUTION):
            return _gated_convolution(self.hidden_size, self.conv_L_cache, self.conv_bias)
        return renamed(self.attention(qk_norm=True, out="out_proj"), q_norm="q_layernorm", k_norm="k_layernorm")

    def layer(self, index: int) -> Layer:
        first, second = (blocks.rms_norm(name, self.hidden_size) for name in ("operator_norm", "ffn_norm"))
        return first, self.mixer(index), second, self.feed_forward(index)

    def head(self) -> Layer:
        return self.head_after(blocks.rms_norm("embedding_norm", self.hidden_size))


class Lfm2(_Liquid):
    hidden_size: Size = 2560
    full_attn_idxs: frozenset[int] | None = None
    intermediate_size: Size = aliased(12288, "block_ff_dim", "intermediate_size")
    block_auto_adjust_ff_dim: bool = True
    block_ffn_dim_multiplier: Ratio = 1.0
    block_multiple_of: Size = 256

    def pattern(self, index: int) -> str:
        return FULL if self.full_attn_idxs is None or index in self.full_attn_idxs else CONVOLUTION

    def feed_forward(self, index: int) -> Block:
        inner = self.intermediate_size
        if self.block_auto_adjust_ff_dim:
            inner = int(self.block_ffn_dim_multiplier * (2 * inner // 3))
            inner += -inner % self.block_multiple_of
        return blocks.mlp(self.hidden_size, inner, form=_MLP, name="feed_forward")


class Lfm2Moe(_Liquid):
    hidden_size: Size = 2048
    num_dense_layers: Count = 2
    intermediate_size: Size = 7168
    moe_intermediate_size: Size = 1792
    num_experts: Size = 32
    num_experts_per_tok: Size = 4

    def rules(self) -> Rules:
        return {}

    def listed_keys(self) -> set[str]:
        return {"layer_types"}

    def mixer(self, index: int) -> Block:
        if self.layer_types is None:
            raise InputError("layer_types is missing.")
        return super().mixer(index)

    def feed_forward(self, index: int) -> Block:
        width, inner, name = self.hidden_size, self.moe_intermediate_size, "feed_forward"
        if index < self.num_dense_layers:
            return blocks.mlp(width, self.intermediate_size, form=_MLP, name=name)
        return blocks.mixture_of_experts(
            width, inner, experts=self.num_experts, top_k=self.num_experts_per_tok, name=name
        )
