"""DeepSeek-V4."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import model_validator

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks import compressed
from flopslib.blocks.streams import hyper_connected, merge_into_each
from flopslib.errors import unknown
from flopslib.families.base import SLIDING, Decoder, Rules
from flopslib.families.keys import Depth, aliased, spelt
from flopslib.validation import Size

LIGHT, HEAVY = "compressed_sparse_attention", "heavily_compressed_attention"
_RATE_KEYS = {LIGHT: "compress_rate_csa", HEAVY: "compress_rate_hca"}


class DeepseekV4(Decoder):
    """Layers that route by a hash of the token still run their router, so they cost the same as the others."""

    vocab_size: Size = 129280
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 43
    layer_types: Annotated[tuple[str, ...] | None, spelt({0: SLIDING, 4: LIGHT, 128: HEAVY})] = aliased(
        None, "layer_types", "compress_ratios"
    )
    num_attention_heads: Size = 64
    head_dim: Size = 512
    q_lora_rank: Size = 1024
    o_groups: Size = 8
    o_lora_rank: Size = 1024
    sliding_window: Size = 128
    compress_rate_csa: Size = 4
    compress_rate_hca: Size = 128
    index_n_heads: Size = 64
    index_head_dim: Size = 128
    index_topk: Size = 512
    hc_mult: Size = 4
    moe_intermediate_size: Size = aliased(2048, "intermediate_size", "moe_intermediate_size")
    n_routed_experts: Size = aliased(256, "num_local_experts", "n_routed_experts")
    num_experts_per_tok: Size = 6
    mlp_bias: bool = False

    @model_validator(mode="before")
    @classmethod
    def _flatten_rates(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        if not isinstance(rates := values.get("compress_rates") or {}, Mapping):
            raise ValueError("compress_rates should hold a rate for each layer type")
        nested = {key: rates[kind] for kind, key in _RATE_KEYS.items() if kind in rates}
        return nested | {key: value for key, value in values.items() if value is not None}

    def rules(self) -> Rules:
        return {"layer_types": lambda index: LIGHT if index > 2 and index % 2 else HEAVY}

    def layer_type(self, index: int) -> object:
        # The list may be longer than the stack: released configs add an entry for multi-token prediction.
        if self.layer_types is None or len(self.layer_types) < self.num_hidden_layers:
            return self.entry("layer_types", index)
        return self.layer_types[index]

    def edited(self, edits: Mapping[str, Any]) -> Self:
        own_layers = self.layer_types and self.layer_types[: self.num_hidden_layers]
        return Decoder.edited(self.model_copy(update={"layer_types": own_layers}), edits)

    def attention(self, kind: object) -> Block:
        light = self.compress_rate_csa
        rate = {SLIDING: None, LIGHT: light, HEAVY: self.compress_rate_hca}
        if not isinstance(kind, str) or kind not in rate:
            raise unknown("entry of layer_types", kind, rate, "compress_ratios spells them 0, 4 and 128.")
        width, q_rank = self.hidden_size, self.q_lora_rank
        indexer = compressed.compressed_indexer(width, q_rank, self.index_n_heads, self.index_head_dim, light)
        return compressed.compressed_attention(
            width,
            self.num_attention_heads,
            self.head_dim,
            q_rank=q_rank,
            out_groups=self.o_groups,
            out_rank=self.o_lora_rank,
            window=self.sliding_window,
            rate=rate[kind],
            top_k=self.index_topk if kind == LIGHT else None,
            indexer=indexer if kind == LIGHT else (),
        )

    def feed_forward(self, index: int) -> Block:
        width, inner = self.hidden_size, self.moe_intermediate_size
        shared = blocks.shared_expert("shared_experts", width, inner, bias=self.mlp_bias)
        return blocks.mixture_of_experts(
            width, inner, experts=self.n_routed_experts, top_k=self.num_experts_per_tok, shared=shared
        )

    def layer_of(self, kind: object) -> Layer:
        plain = blocks.pre_norm_layer(self.hidden_size, self.attention(kind), self.feed_forward(0))
        return hyper_connected(plain, compressed.hyper_connection, self.hidden_size, self.hc_mult)

    def layer(self, index: int) -> Layer:
        return self.layer_of(self.layer_type(index))

    def mtp_layer(self) -> Layer:
        return self.layer_of(SLIDING)

    def mtp_merge(self) -> Layer:
        return merge_into_each(self.hidden_size, self.hc_mult, self.hidden_size)

    def head(self) -> Layer:
        return compressed.hyper_head(self.hidden_size, self.hc_mult), *super().head()
