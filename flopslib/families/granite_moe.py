"""Granite's MoE models, up to the Mamba-2 hybrids of Granite 4."""

from typing import Annotated, Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.blocks.wiring import side_by_side
from flopslib.families.base import LINEAR, OLD_LAYER_TYPES, GroupedQueryDecoder, PatternedDecoder
from flopslib.families.keys import Depth, aliased, spelt
from flopslib.families.mamba import MambaMixer
from flopslib.validation import Count, Size

_SHARED = blocks.MlpForm(("input_linear",), "output_linear", 2)


class GraniteMoe(GroupedQueryDecoder):
    vocab_size: Size = 32000
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    attention_bias: bool = False
    intermediate_size: Size = 11008
    num_local_experts: Count = 8
    num_experts_per_tok: Count = 2

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias)

    def feed_forward(self, index: int) -> Block:
        return blocks.mixture_of_experts(
            self.hidden_size,
            self.intermediate_size,
            experts=self.num_local_experts,
            top_k=self.num_experts_per_tok,
            router="router",
            name="block_sparse_moe",
        )


class GraniteMoeShared(GraniteMoe):
    shared_intermediate_size: Count = 0

    def feed_forward(self, index: int) -> Block:
        shared = blocks.shared_expert("shared_mlp", self.hidden_size, self.shared_intermediate_size, form=_SHARED)
        return side_by_side(super().feed_forward(index), Block("", shared))


class GraniteMoeHybrid(GraniteMoeShared, MambaMixer, PatternedDecoder):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "num_local_experts": (0, 5),
        "num_hidden_layers": (3,),
        "layer_types": (None, ["mamba", "attention", "mamba"], ["attention", "mamba", "mamba"]),
    }

    layer_types: Annotated[tuple[str, ...] | None, spelt(OLD_LAYER_TYPES)] = aliased(
        None, "layers_block_type", "layer_types"
    )
    shared_intermediate_size: Count = 1024

    def pattern(self, index: int) -> str:
        return LINEAR

    def mixer(self, index: int) -> Block:
        return self.mamba() if self.layer_is(index, LINEAR) else super().mixer(index)

    def feed_forward(self, index: int) -> Block:
        if self.num_local_experts:
            return super().feed_forward(index)
        return blocks.mlp(self.hidden_size, self.shared_intermediate_size, form=_SHARED, name="shared_mlp")
