"""The decoder of GLM-5-Next: Kimi Delta Attention, sparse latent attention and hyper-connections."""

from typing import Annotated, Any, ClassVar, Literal

from flopslib.architecture import Block, Layer
from flopslib.blocks.compressed import hyper_connection
from flopslib.blocks.pooled import PooledPairs, gated_pool_indexer
from flopslib.blocks.streams import hyper_connected
from flopslib.families.base import FULL, INDEXED, LINEAR, OLD_LAYER_TYPES, full_every
from flopslib.families.glm_moe import SharedIndexers
from flopslib.families.keys import Depth, aliased, spelt
from flopslib.families.kimi_linear import LowRankDeltaHybrid
from flopslib.validation import Count, Size


class Glm5NextText(LowRankDeltaHybrid, SharedIndexers):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "num_hidden_layers": (4, 8),
        "index_topk": (6, 18),
        "index_kpool": (2, 3),
        "num_key_value_heads": (6,),
    }

    vocab_size: Size = 154880
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 45
    layer_types: Annotated[tuple[str, ...] | None, spelt(OLD_LAYER_TYPES | {INDEXED: FULL})] = None
    linear_num_heads: Size = 64
    num_attention_heads: Size = 64
    q_lora_rank: Size = 1536
    qk_nope_head_dim: Count = 256
    qk_rope_head_dim: Literal[0] = 0
    v_head_dim: Size = 256
    index_n_heads: Size = 32
    index_head_dim: Size = 128
    index_topk: Size = 2048
    index_kpool: Size = 16
    index_kpool_always_select_tail: bool = True
    hc_mult: Size = 4
    intermediate_size: Size = 12288
    moe_intermediate_size: Size = 2048
    n_routed_experts: Size = aliased(288, "num_local_experts", "n_routed_experts")
    n_shared_experts: Count = 1

    def pattern(self, index: int) -> str:
        return full_every(4, index, LINEAR)

    def starts_dense(self, index: int) -> bool:
        return index < 3

    def mixer(self, index: int, **options: Any) -> Block:
        if self.layer_is(index, LINEAR):
            return self.delta_attention()
        pool = self.index_kpool
        pairs = PooledPairs(pool, self.index_topk, self.index_kpool_always_select_tail)
        indexer = gated_pool_indexer(self.hidden_size, self.q_lora_rank, self.index_n_heads, self.index_head_dim, pool)
        return super().mixer(index, pairs=pairs, indexer=indexer if self.has_indexer(index) else ())

    def sparse(self) -> Block:
        return self.experts(self.n_routed_experts, self.n_shared_experts)

    def layer(self, index: int) -> Layer:
        return hyper_connected(super().layer(index), hyper_connection, self.hidden_size, self.hc_mult)
