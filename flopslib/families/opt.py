"""OPT, whose layout Galactica shares."""

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.families.gpt import MultiHead
from flopslib.families.keys import Depth, aliased
from flopslib.ops import Component, Linear
from flopslib.validation import Size


class Opt(MultiHead):
    vocab_size: Size = 50272
    hidden_size: Size = 768
    num_hidden_layers: Depth = 12
    num_attention_heads: Size = 12
    ffn_dim: Size = 3072
    max_position_embeddings: Size = 2048
    word_embed_proj_dim: Size | None = None
    enable_bias: bool = True
    do_layer_norm_before: bool = True
    layer_norm_elementwise_affine: bool = True
    remove_final_layer_norm: bool = aliased(False, "_remove_final_layer_norm")

    @property
    def word_width(self) -> int:
        return self.word_embed_proj_dim or self.hidden_size

    def norm(self, name: str, has_weights: bool = True) -> Block:
        kind = blocks.layer_norm if has_weights and self.layer_norm_elementwise_affine else blocks.bare_norm
        return kind(name, self.hidden_size)

    def resized(self, name: str, inputs: int, outputs: int) -> Layer:
        return (Block("", (Linear(name, Component.MLP, blocks.IN, inputs, outputs),)),) if inputs != outputs else ()

    def embedding(self) -> Layer:
        # Its positions start at two.
        positions = blocks.embedding(self.max_position_embeddings + 2, self.hidden_size, "embed_positions")
        widened = self.resized("project_in", self.word_width, self.hidden_size)
        return blocks.embedding(self.vocab_size, self.word_width) + widened + positions

    def layer(self, index: int) -> Layer:
        bias, first, second = self.enable_bias, self.norm("self_attn_layer_norm"), self.norm("final_layer_norm")
        attention = blocks.attention(*self.head_shape(), qkv_bias=bias, out_bias=bias, out="out_proj")
        mlp = blocks.mlp(self.hidden_size, self.ffn_dim, bias=bias, form=blocks.MlpForm(("fc1",), "fc2"), name="")
        return (first, attention, second, mlp) if self.do_layer_norm_before else (attention, first, mlp, second)

    def head(self) -> Layer:
        last = self.norm("final_layer_norm", self.do_layer_norm_before and not self.remove_final_layer_norm)
        norm, logits = blocks.head(self.vocab_size, self.word_width, bool(self.tie_word_embeddings), last)
        return norm, *self.resized("project_out", self.hidden_size, self.word_width), logits
