"""StarCoder 2."""

from flopslib import blocks
from flopslib.architecture import Layer
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.keys import Depth
from flopslib.validation import Size


class Starcoder2(GroupedQueryDecoder):
    vocab_size: Size = 49152
    hidden_size: Size = 3072
    num_hidden_layers: Depth = 30
    num_attention_heads: Size = 24
    num_key_value_heads: Size = 2
    sliding_window: Size | None = None
    intermediate_size: Size = 12288
    use_bias: bool = True
    tie_word_embeddings: bool | None = True

    def layer(self, index: int) -> Layer:
        width, bias = self.hidden_size, self.use_bias
        attention = self.attention(window=self.sliding_window, qkv_bias=bias, out_bias=bias)
        mlp = blocks.mlp(width, self.intermediate_size, bias=bias, form=blocks.MlpForm(("c_fc",), "c_proj"))
        return blocks.pre_norm_layer(width, attention, mlp, blocks.layer_norm)

    def head(self) -> Layer:
        return self.head_after(blocks.layer_norm("norm", self.hidden_size))
