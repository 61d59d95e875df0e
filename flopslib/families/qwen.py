"""Qwen2 and Qwen3, dense and MoE."""

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.errors import InputError
from flopslib.families.base import FULL, SLIDING, Decoder, GroupedQueryDecoder, PatternedDecoder
from flopslib.families.keys import Depth, Offset, aliased
from flopslib.ops import Op
from flopslib.validation import Count, Size


class Experts(Decoder):
    """Routed experts in every layer."""

    num_experts: Count
    num_experts_per_tok: Size
    moe_intermediate_size: Size

    def shared_expert(self) -> tuple[Op, ...]:
        return ()

    def feed_forward(self, index: int) -> Block:
        return blocks.mixture_of_experts(
            self.hidden_size,
            self.moe_intermediate_size,
            experts=self.num_experts,
            top_k=self.num_experts_per_tok,
            shared=self.shared_expert(),
        )


class GatedSharedExpert(Experts):
    shared_expert_intermediate_size: Count

    def shared_expert(self) -> tuple[Op, ...]:
        return blocks.shared_expert("shared_expert", self.hidden_size, self.shared_expert_intermediate_size, gated=True)


class InterleavedExperts(Experts):
    """Routed experts in every `decoder_sparse_step`-th layer, and a dense MLP in the others."""

    intermediate_size: Size
    decoder_sparse_step: Size = 1
    mlp_only_layers: frozenset[int] | None = None

    def feed_forward(self, index: int) -> Block:
        if index in (self.mlp_only_layers or ()) or not self.num_experts or (index + 1) % self.decoder_sparse_step:
            return blocks.mlp(self.hidden_size, self.intermediate_size)
        return super().feed_forward(index)


class _Windowed(PatternedDecoder):
    vocab_size: Size = 151936
    use_sliding_window: bool = False
    sliding_window: Count | None = 4096
    max_window_layers: Offset = 28

    def pattern(self, index: int) -> str:
        return SLIDING if self.use_sliding_window and self.sliding_window and index >= self.max_window_layers else FULL

    def window(self, index: int) -> int | None:
        if not self.layer_is(index, SLIDING):
            return None
        if not (self.use_sliding_window and self.sliding_window):
            raise InputError(f"Layer {index} is {SLIDING}, which needs use_sliding_window and a sliding_window.")
        return self.sliding_window


class Qwen2(_Windowed):
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    num_key_value_heads: Size | None = 32
    intermediate_size: Size = 22016

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.window(index), qkv_bias=True)

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class Qwen3(Qwen2):
    head_dim: Size = 128
    attention_bias: bool = False

    def mixer(self, index: int) -> Block:
        bias = self.attention_bias
        return self.attention(window=self.window(index), qkv_bias=bias, out_bias=bias, qk_norm=True)


class Qwen2Moe(_Windowed, InterleavedExperts, GatedSharedExpert):
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 24
    num_attention_heads: Size = 16
    num_key_value_heads: Size | None = 16
    qkv_bias: bool = True
    intermediate_size: Size = 5632
    num_experts: Count = 60
    num_experts_per_tok: Size = 4
    moe_intermediate_size: Size = 1408
    shared_expert_intermediate_size: Count = 5632

    def pattern(self, index: int) -> str:
        return SLIDING if self.use_sliding_window and index % 2 == 0 and index < self.max_window_layers else FULL

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.window(index), qkv_bias=self.qkv_bias)


class Qwen3Moe(GroupedQueryDecoder, InterleavedExperts):
    vocab_size: Size = 151936
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 24
    num_attention_heads: Size = 32
    num_key_value_heads: Size | None = 4
    attention_bias: bool = False
    use_sliding_window: bool = False
    sliding_window: Size | None = 4096
    intermediate_size: Size = 6144
    num_experts: Count = aliased(128, "num_local_experts", "num_experts")
    num_experts_per_tok: Size = 8
    moe_intermediate_size: Size = 768

    def mixer(self, index: int) -> Block:
        window, bias = self.sliding_window if self.use_sliding_window else None, self.attention_bias
        return self.attention(window=window, qkv_bias=bias, out_bias=bias, qk_norm=True)
