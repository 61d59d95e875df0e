"""Step 3.5, which is also the decoder of Step 3.7."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, model_validator

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import output_gated
from flopslib.families.base import FULL, SLIDING, WindowedDecoder
from flopslib.families.keys import ConfigPart, Depth, aliased
from flopslib.families.sparse_layers import SparseLayers
from flopslib.validation import Count, Size


def _split(indices: object) -> object:
    return [index for index in indices.split(",") if index.strip()] if isinstance(indices, str) else indices


class _SlidingAttention(ConfigPart):
    num_attention_heads: Size | None = None


class Step35(WindowedDecoder, SparseLayers):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "num_hidden_layers": (4,),
        "layer_types": (None, [FULL, SLIDING, SLIDING, FULL], [SLIDING, FULL, FULL, SLIDING]),
        "num_sliding_attention_heads": (None, 12),
        "gating": (True, "per-element"),
        "moe_layers_enum": (None, "1,2"),
    }

    vocab_size: Size = 128815
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 45
    num_attention_heads: Size = 64
    num_key_value_heads: Size = aliased(8, "num_attention_groups", "num_key_value_heads")
    head_dim: Size = 128
    attention_bias: bool = False
    gating: bool | str = True
    sliding_window: Size | None = None
    mtp_layer_types: tuple[str, ...] | None = None
    num_sliding_attention_heads: Size | None = None
    attention_other_setting: _SlidingAttention | None = None
    intermediate_size: Size = 11264
    mlp_bias: bool = False
    moe_layers_enum: Annotated[frozenset[int] | None, BeforeValidator(_split)] = None
    moe_layer_freq: tuple[int, ...] | None = None
    moe_intermediate_size: Size = 1280
    share_expert_dim: Count = aliased(1280, "share_expert_dims", "share_expert_dim")
    n_routed_experts: Size = aliased(288, "moe_num_experts", "n_routed_experts")
    num_experts_per_tok: Size = aliased(8, "moe_top_k", "num_experts_per_tok")

    @model_validator(mode="before")
    @classmethod
    def _drop_derived_entries(cls, values: Any) -> Any:
        """Released lists go on into the layers of multi-token prediction, and saved configs repeat the heads."""
        if not isinstance(values, Mapping):
            return values
        values, extra = dict(values), values.get("num_nextn_predict_layers")
        depth = values.get("num_hidden_layers", cls.model_fields["num_hidden_layers"].default)
        for key in ("layer_types", "mlp_layer_types"):
            if isinstance(listed := values.get(key), list) and isinstance(extra, int) and len(listed) - extra == depth:
                values |= {key: listed[:depth], f"mtp_{key}": listed[depth:]}
        repeated = {"num_attention_heads": values.get("num_sliding_attention_heads")}
        if isinstance(own := values.get("per_layer_config"), Mapping) and all(v == repeated for v in own.values()):
            del values["per_layer_config"]
        return values

    def pattern(self, index: int) -> str:
        return FULL

    def starts_dense(self, index: int) -> bool:
        if self.moe_layers_enum is not None:
            return index not in self.moe_layers_enum
        return index < 3 if self.moe_layer_freq is None else not any(self.moe_layer_freq[index : index + 1])

    def mixer(self, index: int) -> Block:
        return self.attention_within(self.window(index))

    def mtp_layer(self) -> Layer:
        window = self.sliding_window if SLIDING in (self.mtp_layer_types or ())[:1] else None
        return blocks.pre_norm_layer(self.hidden_size, self.attention_within(window), self.dense())

    def attention_within(self, window: int | None) -> Block:
        heads, bias = self.num_attention_heads, self.attention_bias
        if window:
            other = self.attention_other_setting and self.attention_other_setting.num_attention_heads
            heads = self.num_sliding_attention_heads or other or heads
        shape = self.hidden_size, heads, self.num_key_value_heads, self.head_dim
        attention = blocks.attention(*shape, window=window, qkv_bias=bias, out_bias=bias, qk_norm=True)
        return output_gated(attention, "g_proj", per_head=heads if self.gating in (True, "per-head") else None)

    def dense(self) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, bias=self.mlp_bias)

    def sparse(self) -> Block:
        return self.experts(self.n_routed_experts, shared_inner=self.share_expert_dim, bias=self.mlp_bias)
