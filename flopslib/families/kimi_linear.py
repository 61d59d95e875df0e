"""Kimi Linear and Ling's hybrid: Kimi Delta Attention, with latent attention in every few layers."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import model_validator

from flopslib.architecture import Block
from flopslib.blocks.kda import kimi_delta_attention
from flopslib.blocks.wiring import output_gated
from flopslib.errors import InputError
from flopslib.families.base import FULL, LINEAR, Patterned, full_every
from flopslib.families.deepseek import LatentDecoder
from flopslib.families.keys import ConfigPart, Depth, Uncountable, aliased
from flopslib.families.sparse_layers import SparseLayers
from flopslib.validation import Count, Size

_FLAT_KEYS = {
    "head_dim": "linear_head_dim",
    "num_heads": "linear_num_heads",
    "short_conv_kernel_size": "linear_conv_kernel_dim",
}


class DeltaHybrid(Patterned, LatentDecoder, SparseLayers):
    """Its layers of full attention have latent attention."""


class LowRankDeltaHybrid(DeltaHybrid):
    linear_num_heads: Size = 32
    linear_head_dim: Size = 128
    linear_conv_kernel_dim: Size = 4

    @model_validator(mode="before")
    @classmethod
    def _flatten_sizes(cls, values: Any) -> Any:
        """Released configs nest the sizes. Left there, they would mask an edit of the flat keys."""
        if not isinstance(values, Mapping) or not isinstance(nested := values.get("linear_attn_config"), Mapping):
            return values
        return {**values, **{flat: nested[key] for key, flat in _FLAT_KEYS.items() if key in nested}}

    def delta_attention(self) -> Block:
        return kimi_delta_attention(
            self.hidden_size,
            heads=self.linear_num_heads,
            head_dim=self.linear_head_dim,
            kernel=self.linear_conv_kernel_dim,
        )


class _KimiExperts(DeltaHybrid):
    # `transformers` never ties these models' head.
    tie_word_embeddings: ClassVar[bool] = False  # type: ignore[misc]

    num_attention_heads: Size = 32
    q_lora_rank: Size | None = None
    first_k_dense_replace: Count = 1
    num_local_experts: Size = aliased(256, "num_experts", "num_local_experts")
    num_experts_per_tok: Size = aliased(8, "num_experts_per_token", "num_experts_per_tok")
    n_shared_experts: Count = aliased(1, "num_shared_experts", "n_shared_experts")

    def starts_dense(self, index: int) -> bool:
        return index < self.first_k_dense_replace

    def sparse(self) -> Block:
        return self.experts(self.num_local_experts, self.n_shared_experts)


class _LayerNumbers(ConfigPart):
    """Layers counted from 1."""

    kda_layers: frozenset[Size] | None = None
    full_attn_layers: frozenset[Size] | None = None
    use_full_rank_gate: Uncountable = None


class KimiLinear(_KimiExperts, LowRankDeltaHybrid):
    vocab_size: Size = 163840
    hidden_size: Size = 2304
    num_hidden_layers: Depth = 27
    linear_attn_config: _LayerNumbers = _LayerNumbers()
    intermediate_size: Size = 9216
    moe_intermediate_size: Size = 1024
    # Kimi K3 gives its decoder this model type, with parts that `transformers` does not build.
    attn_res_block_size: Uncountable = None
    mla_use_output_gate: Uncountable = None
    routed_expert_hidden_size: Uncountable = None

    def pattern(self, index: int) -> str:
        linear, full = self.linear_attn_config.kda_layers, self.linear_attn_config.full_attn_layers
        if linear is None or full is None:
            return LINEAR if index % 4 or not index else FULL
        if index + 1 not in linear and index + 1 not in full:
            raise InputError(f"linear_attn_config has layer {index + 1} in neither kda_layers nor full_attn_layers.")
        return LINEAR if index + 1 in linear else FULL

    def mixer(self, index: int, **options: Any) -> Block:
        return self.delta_attention() if self.layer_is(index, LINEAR) else super().mixer(index)


class BailingHybrid(_KimiExperts):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"layer_group_size": (2, 3), "linear_num_heads": (4, 6)}

    vocab_size: Size = 157184
    hidden_size: Size = 2560
    num_hidden_layers: Depth = 42
    layer_group_size: Size = 6
    # Saving a config overwrites `head_dim`, and keeps these three under their `linear_` names.
    head_dim: Size = aliased(128, "linear_head_dim", "head_dim")
    short_conv_kernel_size: Size = aliased(4, "linear_conv_kernel_dim", "short_conv_kernel_size")
    linear_num_heads: Size | None = None
    first_k_dense_replace: Count = 2
    intermediate_size: Size = 6144
    moe_intermediate_size: Size = 768
    num_local_experts: Size = aliased(512, "num_experts", "num_local_experts")

    def pattern(self, index: int) -> str:
        return full_every(self.layer_group_size, index, LINEAR)

    def mixer(self, index: int, **options: Any) -> Block:
        if not self.layer_is(index, LINEAR):
            return output_gated(super().mixer(index), "g_proj", per_head=self.num_attention_heads)
        heads, kernel = self.linear_num_heads or self.num_attention_heads, self.short_conv_kernel_size
        return kimi_delta_attention(
            self.hidden_size, heads=heads, head_dim=self.head_dim, kernel=kernel, low_rank=False
        )
