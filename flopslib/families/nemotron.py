"""Nemotron-4, and the Mamba-2 hybrids Nemotron-H and Nemotron 3."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field

from flopslib import blocks
from flopslib.architecture import Architecture, Block, Layer
from flopslib.errors import InputError, unknown
from flopslib.families.base import FULL, LINEAR, OLD_LAYER_TYPES, GroupedQueryDecoder
from flopslib.families.keys import MAX_LAYERS, Depth, Pattern, aliased, fitted, spelt
from flopslib.validation import Count, Size

MOE, MLP = "moe", "mlp"
BlockTypes = Annotated[
    tuple[str, ...] | None, Field(min_length=1), spelt(OLD_LAYER_TYPES | {"M": LINEAR, "E": MOE, "*": FULL, "-": MLP})
]


class Nemotron(GroupedQueryDecoder):
    vocab_size: Size = 256000
    hidden_size: Size = 6144
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 48
    intermediate_size: Size = 24576
    attention_bias: bool = False
    mlp_bias: bool = False

    def layer(self, index: int) -> Layer:
        mixer = self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias)
        mlp = blocks.mlp(self.hidden_size, self.intermediate_size, bias=self.mlp_bias, form=blocks.UNGATED)
        return blocks.pre_norm_layer(self.hidden_size, mixer, mlp, blocks.layer_norm)

    def head(self) -> Layer:
        return self.head_after(blocks.layer_norm("norm", self.hidden_size))


class NemotronH(GroupedQueryDecoder):
    """Each layer is a single block. The list of them sets the depth, unless that is edited. The head is never tied."""

    vocab_size: Size = 131072
    hidden_size: Size = 4096
    num_hidden_layers: Annotated[Pattern, Field(le=MAX_LAYERS)] = 4
    layers_block_type: BlockTypes = aliased(None, "layer_types", "layers_block_type", "hybrid_override_pattern")
    mtp_layers_block_type: BlockTypes = aliased(None, "mtp_layers_block_type", "mtp_hybrid_override_pattern")
    num_attention_heads: Size = 32
    num_key_value_heads: Size | None = 8
    head_dim: Size = 128
    intermediate_size: Size = 21504
    mlp_bias: bool = False
    mamba_num_heads: Size = 128
    mamba_head_dim: Size = 64
    ssm_state_size: Size = 128
    n_groups: Size = aliased(8, "mamba_n_groups", "n_groups")
    conv_kernel: Size = aliased(4, "mamba_d_conv", "conv_kernel")
    chunk_size: Size = aliased(128, "mamba_chunk_size", "chunk_size")
    use_conv_bias: bool = aliased(True, "mamba_conv_bias", "use_conv_bias")
    use_bias: bool = False
    n_routed_experts: Size = aliased(8, "num_local_experts", "n_routed_experts")
    num_experts_per_tok: Size = 2
    moe_intermediate_size: Size = 7688
    moe_shared_expert_intermediate_size: Count = 7688
    moe_latent_size: Size | None = None

    def block_types(self) -> tuple[str, ...]:
        return self.layers_block_type or (LINEAR, MOE, FULL, MLP)

    def edited(self, edits: Mapping[str, Any]) -> Self:
        if edits.get("tie_word_embeddings"):
            raise InputError("This type's head cannot be tied.")
        return super().edited(edits)

    def with_lists_fitted(self) -> Self:
        kinds = fitted("hybrid_override_pattern", self.block_types(), self.num_hidden_layers)
        return self.edited({"layers_block_type": kinds})

    def layer_of(self, kind: str) -> Layer:
        return blocks.rms_norm("norm", self.hidden_size), self._block(kind)

    def architecture(self) -> Architecture:
        kinds = self.block_types()
        layers = {kind: self.layer_of(kind) for kind in dict.fromkeys(kinds)}
        embedding = blocks.embedding(self.vocab_size, self.hidden_size, "embeddings")
        head = blocks.head(self.vocab_size, self.hidden_size, False)
        mtp = tuple(block for kind in self.mtp_layers_block_type or (FULL, MOE) for block in self.layer_of(kind))
        return Architecture(embedding, tuple(layers[kind] for kind in kinds), head, mtp_layer=mtp)

    def _block(self, kind: str) -> Block:
        width, bias, form = self.hidden_size, self.mlp_bias, blocks.UNGATED
        if kind == FULL:
            return self.attention(name="mixer")
        if kind == MLP:
            return blocks.mlp(width, self.intermediate_size, bias=bias, form=form, name="mixer")
        if kind == LINEAR:
            return blocks.mamba2(
                width,
                heads=self.mamba_num_heads,
                head_dim=self.mamba_head_dim,
                state=self.ssm_state_size,
                groups=self.n_groups,
                kernel=self.conv_kernel,
                chunk=self.chunk_size,
                bias=self.use_bias,
                conv_bias=self.use_conv_bias,
            )
        if kind != MOE:
            raise unknown("layer type", kind, (LINEAR, MOE, FULL, MLP), "A pattern spells them M, E, * and -.")
        shared_inner = self.moe_shared_expert_intermediate_size or self.intermediate_size
        return blocks.mixture_of_experts(
            width,
            self.moe_intermediate_size,
            experts=self.n_routed_experts,
            top_k=self.num_experts_per_tok,
            shared=blocks.shared_expert("shared_experts", width, shared_inner, bias=bias, form=form),
            gated=False,
            latent=self.moe_latent_size,
            latent_bias=bias,
            name="mixer",
        )
