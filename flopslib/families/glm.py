"""GLM-4, GLM-4.7-Flash, and the decoders of GLM-4V."""

from typing import ClassVar

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.deepseek import LatentDecoder
from flopslib.families.glm_moe import Glm4Moe
from flopslib.families.keys import Depth, aliased
from flopslib.families.sparse_layers import SparseLayers
from flopslib.validation import Count, Size


class Glm(GroupedQueryDecoder):
    vocab_size: Size = 151552
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 40
    num_attention_heads: Size = 32
    num_key_value_heads: Size | None = 2
    head_dim: Size | None = 128
    attention_bias: bool = True
    intermediate_size: Size = 13696

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias)

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, form=blocks.FUSED)


class Glm4(Glm):
    def layer(self, index: int) -> Layer:
        plain = super().layer(index)
        first, second = (blocks.rms_norm(f"post_{name}_layernorm", self.hidden_size) for name in ("self_attn", "mlp"))
        return *plain[:2], first, *plain[2:], second


class Glm4vText(Glm4):
    """Its attention reads neither `head_dim` nor `attention_bias`."""

    head_dim: ClassVar[None] = None  # type: ignore[misc]
    attention_bias: ClassVar[bool] = True  # type: ignore[misc]


class Glm4vMoeText(Glm4Moe):
    vocab_size: Size = 151424
    attention_bias: bool = True
    use_qk_norm: ClassVar[bool] = False  # type: ignore[misc]


class Glm4MoeLite(LatentDecoder, SparseLayers):
    vocab_size: Size = 154880
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 47
    num_attention_heads: Size = 20
    q_lora_rank: Size | None = 768
    qk_nope_head_dim: Count = 192
    qk_rope_head_dim: Count = aliased(64, "head_dim", "qk_rope_head_dim")
    v_head_dim: Size = 256
    intermediate_size: Size = 10240
    moe_intermediate_size: Size = 1536
    n_routed_experts: Size = aliased(64, "num_local_experts", "n_routed_experts")
    n_shared_experts: Count = 1
    num_experts_per_tok: Size = 4

    def sparse(self) -> Block:
        return self.experts(self.n_routed_experts, self.n_shared_experts)
