"""MiniMax-M2, and the decoder of MiniMax-M3."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import model_validator

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.blocks.sparse import block_indexer
from flopslib.errors import InputError
from flopslib.families import base
from flopslib.families.base import DENSE, FULL, INDEXED, SPARSE, Rules
from flopslib.families.keys import Depth, aliased, spelt
from flopslib.masks import SelectedBlockPairs
from flopslib.validation import Count, Size

_SPARSE_KEYS = {
    "sparse_num_index_heads": "index_n_heads",
    "sparse_index_dim": "index_head_dim",
    "sparse_block_size": "index_block_size",
    "sparse_topk_blocks": "index_topk_blocks",
    "sparse_local_block": "index_local_blocks",
}


class MinimaxM2(base.GroupedQueryDecoder):
    vocab_size: Size = 200064
    hidden_size: Size = 3072
    num_hidden_layers: Depth = 62
    num_attention_heads: Size = 48
    num_key_value_heads: Size = 8
    head_dim: Size = 128
    intermediate_size: Size = 1536
    num_local_experts: Size = aliased(256, "num_experts", "num_local_experts")
    num_experts_per_tok: Size = 8

    def mixer(self, index: int) -> Block:
        return self.attention(qk_norm="all_heads")

    def feed_forward(self, index: int) -> Block:
        return blocks.mixture_of_experts(
            self.hidden_size, self.intermediate_size, experts=self.num_local_experts, top_k=self.num_experts_per_tok
        )


class MinimaxM3Text(base.PatternedDecoder):
    vocab_size: Size = 200064
    hidden_size: Size = 6144
    num_hidden_layers: Depth = 60
    layer_types: Annotated[tuple[str, ...] | None, spelt({**base.OLD_LAYER_TYPES, 0: FULL, 1: INDEXED})] = None
    num_attention_heads: Size = 64
    num_key_value_heads: Size = 4
    head_dim: Size = 128
    index_n_heads: Size = 4
    index_head_dim: Size = 128
    index_block_size: Size = 128
    index_topk_blocks: Size = 16
    index_local_blocks: Count = 1
    mlp_layer_types: Annotated[tuple[str, ...] | None, spelt({0: DENSE, 1: SPARSE})] = aliased(
        None, "mlp_layer_types", "moe_layer_freq"
    )
    dense_intermediate_size: Size = 12288
    intermediate_size: Size = 3072
    shared_intermediate_size: Count = 3072
    num_local_experts: Size = aliased(128, "num_experts", "num_local_experts")
    num_experts_per_tok: Size = 4

    @model_validator(mode="before")
    @classmethod
    def _flatten_sparse_config(cls, values: Any) -> Any:
        if not isinstance(values, Mapping) or not (sparse := values.get("sparse_attention_config")):
            return values
        if not isinstance(sparse, Mapping):
            raise ValueError("sparse_attention_config should hold keys")
        flat = {key: sparse[old] for old, key in _SPARSE_KEYS.items() if old in sparse}
        return {**values, **flat, "layer_types": values.get("layer_types") or sparse.get("sparse_attention_freq")}

    def pattern(self, index: int) -> str:
        return FULL

    def rules(self) -> Rules:
        return super().rules() | {"mlp_layer_types": lambda index: SPARSE}

    def mixer(self, index: int) -> Block:
        if not self.layer_is(index, INDEXED):
            return self.attention(qk_norm=True)
        if not 0 < self.index_local_blocks <= self.index_topk_blocks:
            # A query might then skip its own, partly masked block.
            raise InputError("Unless index_local_blocks is from 1 to index_topk_blocks, the count depends on the data.")
        pairs = SelectedBlockPairs(self.index_block_size, self.index_topk_blocks)
        indexer = block_indexer(self.hidden_size, self.index_n_heads, self.index_head_dim)
        return self.attention(qk_norm=True, pairs=pairs, indexer=indexer)

    def feed_forward(self, index: int) -> Block:
        width = self.hidden_size
        if self.entry("mlp_layer_types", index, DENSE, SPARSE) == DENSE:
            return blocks.mlp(width, self.dense_intermediate_size, form=blocks.FUSED)
        shared = blocks.shared_expert("shared_experts", width, self.shared_intermediate_size, form=blocks.FUSED)
        return blocks.mixture_of_experts(
            width, self.intermediate_size, experts=self.num_local_experts, top_k=self.num_experts_per_tok, shared=shared
        )
