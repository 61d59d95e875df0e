"""Decoders whose `mlp_layer_types` says which layers have experts."""

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.families.base import DENSE, SPARSE, Decoder, Rules
from flopslib.validation import Size


class SparseLayers(Decoder):
    """Without that list, the first few layers are dense. Each family names its experts by keys of its own."""

    mlp_layer_types: tuple[str, ...] | None = None
    intermediate_size: Size
    moe_intermediate_size: Size
    num_experts_per_tok: Size = 8

    def starts_dense(self, index: int) -> bool:
        return index == 0

    def rules(self) -> Rules:
        return super().rules() | {"mlp_layer_types": lambda index: DENSE if self.starts_dense(index) else SPARSE}

    def dense(self) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)

    def sparse(self) -> Block:
        raise NotImplementedError

    def experts(self, routed: int, shared: int = 0, *, shared_inner: int | None = None, bias: bool = False) -> Block:
        """Shared experts are as wide as routed ones, unless `shared_inner` says otherwise."""
        width, inner = self.hidden_size, self.moe_intermediate_size
        beside = blocks.shared_expert("shared_experts", width, shared_inner or shared * inner, bias=bias)
        return blocks.mixture_of_experts(width, inner, experts=routed, top_k=self.num_experts_per_tok, shared=beside)

    def feed_forward(self, index: int) -> Block:
        return self.dense() if self.entry("mlp_layer_types", index, DENSE, SPARSE) == DENSE else self.sparse()
