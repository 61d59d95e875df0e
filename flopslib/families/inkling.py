"""The decoder of Inkling 2."""

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.inkling import convolved_attention, depth_attention, short_convolution
from flopslib.families.base import Decoder, Rules
from flopslib.families.keys import Depth, aliased
from flopslib.validation import Size

GLOBAL, LOCAL = "hybrid", "hybrid_sliding"


class Inkling2Text(Decoder):
    """In place of a residual stream, each block attends to the embedding and to the sum of each group of layers."""

    vocab_size: Size = 201024
    unpadded_vocab_size: Size = 200058
    hidden_size: Size = 4608
    num_hidden_layers: Depth = 48
    layer_types: tuple[str, ...] | None = None
    n_layers_per_attn_res_block: Size = 6
    num_attention_heads: Size = 48
    num_key_value_heads: Size = 8
    head_dim: Size = 128
    swa_num_attention_heads: Size = 48
    swa_num_key_value_heads: Size = 8
    swa_head_dim: Size = 128
    sliding_window_size: Size = aliased(1024, "sliding_window", "sliding_window_size")
    d_rel: Size = 16
    rel_extent: Size = 1024
    conv_kernel_size: Size = aliased(4, "sconv_kernel_size", "conv_kernel_size")
    moe_intermediate_size: Size = aliased(2304, "intermediate_size", "moe_intermediate_size")
    n_routed_experts: Size = aliased(384, "num_local_experts", "n_routed_experts")
    num_experts_per_tok: Size = 8

    def rules(self) -> Rules:
        return {"layer_types": lambda index: LOCAL if (index + 1) % 6 else GLOBAL}

    def is_local(self, index: int) -> bool:
        return self.entry("layer_types", index, LOCAL, GLOBAL) == LOCAL

    def mixer(self, index: int) -> Block:
        heads, window = (self.num_attention_heads, self.num_key_value_heads, self.head_dim), None
        if self.is_local(index):
            heads = self.swa_num_attention_heads, self.swa_num_key_value_heads, self.swa_head_dim
            window = self.sliding_window_size
        distances = window or self.rel_extent
        return convolved_attention(
            self.hidden_size, *heads, window=window, kernel=self.conv_kernel_size, rank=self.d_rel, distances=distances
        )

    def feed_forward(self, index: int) -> Block:
        return blocks.mixture_of_experts(
            self.hidden_size, self.moe_intermediate_size, experts=self.n_routed_experts, top_k=self.num_experts_per_tok
        )

    def gather(self, name: str, layers_begun: int, queries: int = 1) -> Block:
        groups = -(-layers_begun // self.n_layers_per_attn_res_block)
        return depth_attention(name, self.hidden_size, groups + 1, queries)

    def layer(self, index: int) -> Layer:
        width, kernel = self.hidden_size, self.conv_kernel_size
        # A global layer gathers its queries, keys and values apart.
        inputs = ("",) if self.is_local(index) else ("q_", "k_", "v_")
        return (
            *([self.gather("attention_input", index, len(inputs))] if index else []),
            *(blocks.rms_norm(f"{name}input_layernorm", width) for name in inputs),
            self.mixer(index),
            short_convolution("post_attention_convolution", width, kernel),
            self.gather("mlp_input", index + 1),
            blocks.rms_norm("post_attention_layernorm", width),
            self.feed_forward(index),
            short_convolution("post_mlp_convolution", width, kernel),
        )

    def embedding(self) -> Layer:
        return *super().embedding(), blocks.rms_norm("embed_tokens.embed_norm", self.hidden_size)

    def head(self) -> Layer:
        logits = blocks.head(self.unpadded_vocab_size, self.hidden_size, tied=False)
        return self.gather("final_input", self.num_hidden_layers), *logits
