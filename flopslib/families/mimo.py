"""MiMo-V2-Flash."""

from collections.abc import Mapping
from typing import Any

from pydantic import model_validator

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.families.base import FULL, WindowedDecoder, full_every
from flopslib.families.keys import Depth, aliased
from flopslib.families.sparse_layers import SparseLayers
from flopslib.validation import Size


class MimoV2Flash(WindowedDecoder, SparseLayers):
    vocab_size: Size = 152576
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 48
    num_attention_heads: Size = 64
    num_key_value_heads: Size = 4
    head_dim: Size = 192
    v_head_dim: Size = 128
    attention_bias: bool = False
    sliding_window: Size = 129
    intermediate_size: Size = 16384
    moe_intermediate_size: Size = 2048
    n_routed_experts: Size = aliased(256, "num_local_experts", "n_routed_experts")

    @model_validator(mode="before")
    @classmethod
    def _count_the_query_in_the_window(cls, values: Any) -> Any:
        size = values.get("sliding_window_size") if isinstance(values, Mapping) else None
        if not isinstance(size, int | None):
            raise ValueError("sliding_window_size should be a whole number")
        return values if size is None else {**values, "sliding_window": size + 1}

    def pattern(self, index: int) -> str:
        return full_every(6, index) if index else FULL

    def mixer(self, index: int) -> Block:
        return self.attention_within(self.window(index))

    def mtp_layer(self) -> Layer:
        return blocks.pre_norm_layer(self.hidden_size, self.attention_within(self.sliding_window), self.dense())

    def attention_within(self, window: int | None) -> Block:
        return blocks.attention(
            self.hidden_size,
            self.num_attention_heads,
            self.num_key_value_heads * (2 if window else 1),
            self.head_dim,
            v_dim=self.v_head_dim,
            window=window,
            qkv_bias=self.attention_bias,
            sinks=bool(window),
        )

    def sparse(self) -> Block:
        return self.experts(self.n_routed_experts)
