"""GLM-4.5 to 4.7, and GLM-5 with its sparse attention."""

from typing import Annotated

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.errors import InputError
from flopslib.families.base import Decoder, GroupedQueryDecoder, Rules
from flopslib.families.deepseek import DeepseekExperts, DeepseekV32
from flopslib.families.keys import Depth, Offset, aliased, spelt
from flopslib.ops import Op
from flopslib.validation import Count, Size

OWN, SHARED = "full", "shared"


class Glm4Moe(GroupedQueryDecoder, DeepseekExperts):
    vocab_size: Size = 151552
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 46
    num_attention_heads: Size = 96
    num_key_value_heads: Size = 8
    attention_bias: bool = False
    use_qk_norm: bool = False
    first_k_dense_replace: Count = 1
    intermediate_size: Size = 10944
    moe_intermediate_size: Size = 1408
    n_routed_experts: Size = aliased(128, "num_local_experts", "n_routed_experts")

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias, qk_norm=self.use_qk_norm)


class SharedIndexers(Decoder):
    """A layer may reuse the keys that an earlier layer's indexer picked."""

    indexer_types: Annotated[tuple[str, ...] | None, spelt({"F": OWN, "S": SHARED})] = aliased(
        None, "indexer_types", "index_topk_pattern"
    )
    index_topk_freq: Offset = 1
    index_skip_topk_offset: Offset = 2

    def indexer_type(self, index: int) -> str:
        return SHARED if max(index + 1 - self.index_skip_topk_offset, 0) % (self.index_topk_freq or 1) else OWN

    def rules(self) -> Rules:
        return super().rules() | {"indexer_types": self.indexer_type}

    def has_indexer(self, index: int) -> bool:
        own = self.entry("indexer_types", index, OWN, SHARED) == OWN
        if not (own or index):
            raise InputError("The first layer needs an indexer of its own.")
        return own


class GlmMoeDsa(DeepseekV32, SharedIndexers):
    vocab_size: Size = 154880
    hidden_size: Size = 6144
    num_hidden_layers: Depth = 78
    num_attention_heads: Size = 64
    q_lora_rank: Size = 2048
    qk_nope_head_dim: Count = 192
    v_head_dim: Size = 256
    intermediate_size: Size = 12288
    index_n_heads: Size = 32

    def indexer(self, index: int) -> tuple[Op, ...]:
        return super().indexer(index) if self.has_indexer(index) else ()

    def mtp_layer(self) -> Layer:
        """It has an indexer of its own, as the first layer does."""
        return blocks.pre_norm_layer(self.hidden_size, self.mixer(0), self.feed_forward(self.num_hidden_layers - 1))
