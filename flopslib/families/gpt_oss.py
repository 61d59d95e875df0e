"""gpt-oss."""

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.families.base import WindowedDecoder, full_every
from flopslib.families.keys import Depth, aliased
from flopslib.validation import Size


class GptOss(WindowedDecoder):
    vocab_size: Size = 201088
    hidden_size: Size = 2880
    num_hidden_layers: Depth = 36
    num_attention_heads: Size = 64
    num_key_value_heads: Size | None = 8
    head_dim: Size | None = 64
    attention_bias: bool = True
    sliding_window: Size | None = 128
    intermediate_size: Size = 2880
    num_local_experts: Size = aliased(128, "num_experts", "num_local_experts")
    num_experts_per_tok: Size = 4

    def pattern(self, index: int) -> str:
        return full_every(2, index)

    def mixer(self, index: int) -> Block:
        bias = self.attention_bias
        return self.attention(window=self.window(index), qkv_bias=bias, out_bias=bias, sinks=True)

    def feed_forward(self, index: int) -> Block:
        return blocks.mixture_of_experts(
            self.hidden_size,
            self.intermediate_size,
            experts=self.num_local_experts,
            top_k=self.num_experts_per_tok,
            bias=True,
            router="router",
            router_bias=True,
        )
