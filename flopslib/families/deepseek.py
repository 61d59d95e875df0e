"""DeepSeek-V2, V3 and V3.2. Kimi K2 has the layout of V3."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.blocks.sparse import token_indexer
from flopslib.errors import InputError
from flopslib.families.base import DENSE, SPARSE, Decoder, Rules
from flopslib.families.keys import Depth, aliased
from flopslib.masks import SelectedPairs
from flopslib.ops import Op
from flopslib.validation import Count, Size


class DeepseekExperts(Decoder):
    """A few dense layers, then routed experts beside shared ones of the same width."""

    first_k_dense_replace: Count
    intermediate_size: Size
    moe_intermediate_size: Size
    n_routed_experts: Size
    n_shared_experts: Count = 1
    num_experts_per_tok: Size | None = 8

    def is_dense(self, index: int) -> bool:
        return index < self.first_k_dense_replace

    def feed_forward(self, index: int, bias: bool = False) -> Block:
        width, inner = self.hidden_size, self.moe_intermediate_size
        if self.is_dense(index):
            return blocks.mlp(width, self.intermediate_size, bias=bias)
        if self.num_experts_per_tok is None:
            raise InputError("num_experts_per_tok is missing.")
        shared = blocks.shared_expert("shared_experts", width, inner * self.n_shared_experts, bias=bias)
        return blocks.mixture_of_experts(
            width, inner, experts=self.n_routed_experts, top_k=self.num_experts_per_tok, shared=shared
        )


class LatentDecoder(Decoder):
    """Multi-head latent attention in every layer."""

    q_lora_rank: Size | None = 1536
    kv_lora_rank: Size = 512
    qk_nope_head_dim: Count = 128
    qk_rope_head_dim: Count = 64
    v_head_dim: Size = 128
    attention_bias: bool = False

    def mixer(self, index: int, **options: Any) -> Block:
        return blocks.latent_attention(
            self.hidden_size,
            self.num_attention_heads,
            q_rank=self.q_lora_rank,
            kv_rank=self.kv_lora_rank,
            nope_dim=self.qk_nope_head_dim,
            rope_dim=self.qk_rope_head_dim,
            v_dim=self.v_head_dim,
            bias=self.attention_bias,
            **options,
        )


class DeepseekV3(LatentDecoder, DeepseekExperts):
    vocab_size: Size = 129280
    hidden_size: Size = 7168
    num_hidden_layers: Depth = 61
    num_attention_heads: Size = 128
    first_k_dense_replace: Count = 3
    intermediate_size: Size = 18432
    moe_intermediate_size: Size = 2048
    n_routed_experts: Size = aliased(256, "num_local_experts", "n_routed_experts")


class DeepseekV2(DeepseekV3):
    # Its rotary positions are complex numbers, which need an even stride.
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"kv_lora_rank": (10, 22)}

    vocab_size: Size = 102400
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    first_k_dense_replace: Count = 0
    intermediate_size: Size = 11008
    mlp_bias: bool = False
    moe_intermediate_size: Size = 1407
    n_routed_experts: Size = aliased(64, "num_experts", "n_routed_experts")
    n_shared_experts: Count = 2
    num_experts_per_tok: Size | None = None

    def feed_forward(self, index: int, bias: bool = False) -> Block:
        return super().feed_forward(index, self.mlp_bias)


class DeepseekV32(DeepseekV3):
    q_lora_rank: Size = 1536
    index_n_heads: Size = 64
    index_head_dim: Size = 128
    index_topk: Size = 2048
    mlp_layer_types: tuple[str, ...] | None = None
    n_routed_experts: Size = aliased(256, "num_local_experts", "num_experts", "n_routed_experts")

    def rules(self) -> Rules:
        dense = super().is_dense
        return super().rules() | {"mlp_layer_types": lambda index: DENSE if dense(index) else SPARSE}

    def is_dense(self, index: int) -> bool:
        return self.entry("mlp_layer_types", index, DENSE, SPARSE) == DENSE

    def indexer(self, index: int) -> tuple[Op, ...]:
        return token_indexer(self.hidden_size, self.q_lora_rank, self.index_n_heads, self.index_head_dim)

    def mixer(self, index: int, **options: Any) -> Block:
        return super().mixer(index, pairs=SelectedPairs(self.index_topk), indexer=self.indexer(index))
