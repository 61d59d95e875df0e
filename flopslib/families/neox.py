"""GPT-NeoX, BLOOM and Falcon, which share Megatron's module names."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import side_by_side
from flopslib.families.gpt import MultiHead
from flopslib.families.keys import Depth, aliased
from flopslib.validation import Size

_MLP = blocks.MlpForm(("dense_h_to_4h",), "dense_4h_to_h")


class _Megatron(MultiHead):
    final_norm: ClassVar[str] = "ln_f"

    def attention(self, bias: bool, kv_heads: int | None = None, name: str = "self_attention") -> Block:
        width, heads, _, head_dim = self.head_shape()
        names: dict[str, Any] = {"fused": "query_key_value", "out": "dense", "name": name}
        return blocks.attention(width, heads, kv_heads or heads, head_dim, qkv_bias=bias, out_bias=bias, **names)

    def norms(self, *names: str) -> Layer:
        return tuple(blocks.layer_norm(name, self.hidden_size) for name in names)

    def sequential_layer(self, index: int) -> Layer:
        return blocks.pre_norm_layer(self.hidden_size, self.mixer(index), self.feed_forward(index), blocks.layer_norm)

    def parallel_layer(self, index: int, *norms: str) -> Layer:
        first, second = self.norms(*norms)
        return (side_by_side((first, self.mixer(index)), (second, self.feed_forward(index))),)

    def head(self) -> Layer:
        return self.head_after(blocks.layer_norm(self.final_norm, self.hidden_size))


class GptNeox(_Megatron):
    final_norm = "final_layer_norm"

    vocab_size: Size = 50432
    hidden_size: Size = 6144
    num_hidden_layers: Depth = 44
    num_attention_heads: Size = 64
    attention_bias: bool = True
    intermediate_size: Size = 24576
    use_parallel_residual: bool = True
    tie_word_embeddings: bool | None = False

    def embedding(self) -> Layer:
        return blocks.embedding(self.vocab_size, self.hidden_size, "embed_in")

    def mixer(self, index: int) -> Block:
        return self.attention(self.attention_bias, name="attention")

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, bias=True, form=_MLP)

    def layer(self, index: int) -> Layer:
        if self.use_parallel_residual:
            return self.parallel_layer(index, "input_layernorm", "post_attention_layernorm")
        return self.sequential_layer(index)


class Bloom(_Megatron):
    vocab_size: Size = 250880
    hidden_size: Size = aliased(64, "n_embed", "hidden_size")
    num_hidden_layers: Depth = aliased(2, "num_hidden_layers", "n_layer")
    num_attention_heads: Size = aliased(8, "num_attention_heads", "n_head")

    def embedding(self) -> Layer:
        table = blocks.embedding(self.vocab_size, self.hidden_size, "word_embeddings")
        return table + self.norms("word_embeddings_layernorm")

    def mixer(self, index: int) -> Block:
        return self.attention(bias=True)

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, 4 * self.hidden_size, bias=True, form=_MLP)

    def layer(self, index: int) -> Layer:
        return self.sequential_layer(index)


class Falcon(_Megatron):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"num_ln_in_parallel_attn": (None, 1, 2), "num_kv_heads": (2, 6)}

    vocab_size: Size = 65024
    hidden_size: Size = aliased(4544, "n_embed", "hidden_size")
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 71
    num_kv_heads: Size | None = None
    new_decoder_architecture: bool | None = False
    multi_query: bool | None = True
    parallel_attn: bool | None = True
    num_ln_in_parallel_attn: Size | None = None
    bias: bool | None = False
    ffn_hidden_size: Size | None = None

    def embedding(self) -> Layer:
        return blocks.embedding(self.vocab_size, self.hidden_size, "word_embeddings")

    def mixer(self, index: int) -> Block:
        if self.new_decoder_architecture:
            return self.attention(bool(self.bias), self.num_kv_heads)
        return self.attention(bool(self.bias), 1 if self.multi_query else None)

    def feed_forward(self, index: int) -> Block:
        inner = self.ffn_hidden_size or 4 * self.hidden_size
        return blocks.mlp(self.hidden_size, inner, bias=bool(self.bias), form=_MLP)

    def layer(self, index: int) -> Layer:
        if not self.parallel_attn:
            return self.sequential_layer(index)
        if (self.num_ln_in_parallel_attn or (2 if self.new_decoder_architecture else 1)) == 2:
            return self.parallel_layer(index, "ln_attn", "ln_mlp")
        return *self.norms("input_layernorm"), side_by_side(self.mixer(index), self.feed_forward(index))
