"""Tencent's Hunyuan and its successors, Hy3 and Hy4."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.compressed import hyper_head
from flopslib.blocks.sparse import token_indexer
from flopslib.blocks.streams import hyper_connected, unmixed_connection
from flopslib.blocks.wiring import feeding, output_gated, renamed
from flopslib.errors import InputError
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.deepseek import LatentDecoder
from flopslib.families.glm_moe import SharedIndexers
from flopslib.families.keys import Depth, aliased
from flopslib.families.sparse_layers import SparseLayers
from flopslib.masks import SelectedPairs
from flopslib.ops import Component, Scale
from flopslib.validation import Count, Size


class _NormedAttention(GroupedQueryDecoder):
    hidden_size: Size = 4096
    attention_bias: bool = False

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias, qk_norm=True)


class HunyuanDense(_NormedAttention):
    vocab_size: Size = 290943
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    intermediate_size: Size = 11008

    def mixer(self, index: int) -> Block:
        return renamed(super().mixer(index), q_norm="query_layernorm", k_norm="key_layernorm")

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class HunyuanMoe(HunyuanDense):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"moe_topk": (2, [1, 3, 2, 1, 2])}

    num_experts: Size = aliased(1, "num_local_experts", "num_experts")
    moe_topk: Size | tuple[Size, ...] = aliased(1, "num_experts_per_tok", "moe_topk")

    def listed_keys(self) -> set[str]:
        return {"moe_topk"}

    def feed_forward(self, index: int) -> Block:
        width, inner, top_k = self.hidden_size, self.intermediate_size, self.moe_topk
        if isinstance(top_k, tuple) and len(top_k) < self.num_hidden_layers:
            raise InputError(f"moe_topk lists {len(top_k)} layers, but num_hidden_layers is {self.num_hidden_layers}.")
        return blocks.mixture_of_experts(
            width,
            inner,
            experts=self.num_experts,
            top_k=top_k[index] if isinstance(top_k, tuple) else top_k,
            shared=blocks.shared_expert("shared_mlp", width, inner),
            router="gate.wg",
            router_in_all_linear=True,
        )


class HyV3(_NormedAttention, SparseLayers):
    vocab_size: Size = 120832
    num_hidden_layers: Depth = 80
    num_attention_heads: Size = 64
    num_key_value_heads: Size = 8
    head_dim: Size = 128
    intermediate_size: Size = 13312
    mlp_bias: bool = False
    moe_intermediate_size: Size = 1536
    num_experts: Size = aliased(192, "num_local_experts", "num_experts")
    num_shared_experts: Count = 1

    def dense(self) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, bias=self.mlp_bias)

    def sparse(self) -> Block:
        # Given a width of 0, `transformers` builds the shared expert as wide as a dense layer.
        inner = self.num_shared_experts * self.moe_intermediate_size or self.intermediate_size
        return self.experts(self.num_experts, shared_inner=inner, bias=self.mlp_bias)


class HyV4(LatentDecoder, SparseLayers, SharedIndexers):
    vocab_size: Size = 120832
    hidden_size: Size = 2816
    num_hidden_layers: Depth = 34
    num_attention_heads: Size = 32
    q_lora_rank: Size = 1536
    qk_nope_head_dim: Count = 192
    v_head_dim: Size = 256
    indexer_types: tuple[str, ...] | None = None
    index_topk_freq: ClassVar[int] = 4  # type: ignore[misc]
    index_skip_topk_offset: ClassVar[int] = 2  # type: ignore[misc]
    index_n_heads: Size = 16
    index_head_dim: Size = 128
    index_topk: Size = 2048
    hc_mult: Size = 4
    intermediate_size: Size = 6912
    moe_intermediate_size: Size = 768
    n_routed_experts: Size = aliased(256, "num_local_experts", "n_routed_experts")
    n_shared_experts: Count = 1

    def mixer(self, index: int, **options: Any) -> Block:
        own = self.has_indexer(index)
        indexer = token_indexer(self.hidden_size, self.q_lora_rank, self.index_n_heads, self.index_head_dim)
        attention = super().mixer(index, pairs=SelectedPairs(self.index_topk), indexer=indexer if own else ())
        sinks = Scale("sinks", Component.ATTENTION_PROJ, (), self.num_attention_heads, 0)
        return output_gated(feeding(attention, "core", sinks), "gate_proj")

    def sparse(self) -> Block:
        return self.experts(self.n_routed_experts, self.n_shared_experts)

    def layer(self, index: int) -> Layer:
        return hyper_connected(super().layer(index), unmixed_connection, self.hidden_size, self.hc_mult)

    def head(self) -> Layer:
        return hyper_head(self.hidden_size, self.hc_mult), *super().head()
