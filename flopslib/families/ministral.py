"""Ministral 3 and Mistral 4."""

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.deepseek import DeepseekV3
from flopslib.families.keys import Depth, aliased
from flopslib.validation import Count, Size


class Ministral3(GroupedQueryDecoder):
    """Unlike the first Ministral, it does not read `layer_types`."""

    vocab_size: Size = 131072
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 34
    num_attention_heads: Size = 32
    num_key_value_heads: Size = 8
    head_dim: Size = 128
    sliding_window: Size | None = None
    intermediate_size: Size = 14336

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.sliding_window)

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class Mistral4(DeepseekV3):
    vocab_size: Size = 131072
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 36
    num_attention_heads: Size = 32
    q_lora_rank: Size | None = 1024
    kv_lora_rank: Size = 256
    qk_nope_head_dim: Count = 64
    first_k_dense_replace: Count = 0
    intermediate_size: Size = 12288
    n_routed_experts: Size = aliased(128, "num_local_experts", "n_routed_experts")
    num_experts_per_tok: Size = 4
