"""DeepSeek-V3, whose layout Kimi K2 shares."""

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.families.base import Decoder, Depth, aliased
from flopslib.validation import Count, Size


class DeepseekV3(Decoder):
    vocab_size: Size = 129280
    hidden_size: Size = 7168
    num_hidden_layers: Depth = 61
    num_attention_heads: Size = 128
    q_lora_rank: Size | None = 1536
    kv_lora_rank: Size = 512
    qk_nope_head_dim: Count = 128
    qk_rope_head_dim: Count = 64
    v_head_dim: Size = 128
    attention_bias: bool = False
    first_k_dense_replace: Count = 3
    intermediate_size: Size = 18432
    moe_intermediate_size: Size = 2048
    n_routed_experts: Size = aliased(256, "num_local_experts", "n_routed_experts")
    n_shared_experts: Count = 1
    num_experts_per_tok: Size = 8

    def mixer(self, index: int) -> Block:
        return blocks.latent_attention(
            self.hidden_size,
            self.num_attention_heads,
            q_rank=self.q_lora_rank,
            kv_rank=self.kv_lora_rank,
            nope_dim=self.qk_nope_head_dim,
            rope_dim=self.qk_rope_head_dim,
            v_dim=self.v_head_dim,
            bias=self.attention_bias,
        )

    def feed_forward(self, index: int) -> Block:
        width, inner = self.hidden_size, self.moe_intermediate_size
        if index < self.first_k_dense_replace:
            return blocks.mlp(width, self.intermediate_size)
        shared = blocks.shared_expert("shared_experts", width, inner * self.n_shared_experts)
        return blocks.mixture_of_experts(
            width, inner, experts=self.n_routed_experts, top_k=self.num_experts_per_tok, shared=shared
        )
