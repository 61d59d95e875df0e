"""Seed-OSS."""

from flopslib.architecture import Block
from flopslib.families.keys import Depth
from flopslib.families.llama import Llama
from flopslib.validation import Size


class SeedOss(Llama):
    vocab_size: Size = 155136
    num_hidden_layers: Depth = 64
    num_attention_heads: Size = 80
    num_key_value_heads: Size | None = 8
    head_dim: Size | None = 128
    attention_bias: bool = True
    attention_out_bias: bool = False
    intermediate_size: Size = 27648

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_out_bias)
