"""Sarvam's MoE models, which `transformers` builds as GLM-4.5 and as DeepSeek-V3."""

from flopslib.families.deepseek import DeepseekV3
from flopslib.families.glm_moe import Glm4Moe
from flopslib.families.keys import Depth, aliased
from flopslib.validation import Count, Size


class SarvamMoe(Glm4Moe):
    vocab_size: Size = 262144
    num_hidden_layers: Depth = 19
    num_attention_heads: Size = 64
    num_key_value_heads: Size = 4
    head_dim: Size = 64
    attention_bias: bool = aliased(False, "use_qkv_bias", "attention_bias")
    use_qk_norm: bool = True
    intermediate_size: Size = 8192
    moe_intermediate_size: Size = 1024
    n_routed_experts: Size = aliased(128, "num_local_experts", "num_experts", "n_routed_experts")
    n_shared_experts: Count = aliased(1, "num_shared_experts", "n_shared_experts")
    num_experts_per_tok: Size = 6


class SarvamMla(DeepseekV3):
    vocab_size: Size = 262144
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 64
    q_lora_rank: Size | None = None
    first_k_dense_replace: Count = 1
    intermediate_size: Size = 16384
    n_routed_experts: Size = aliased(128, "num_local_experts", "num_experts", "n_routed_experts")
    n_shared_experts: Count = aliased(1, "num_shared_experts", "n_shared_experts")
