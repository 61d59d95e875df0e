"""GPT-2 and its kin: GPT-J, the first StarCoder and MPT."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Layer
from flopslib.blocks.wiring import side_by_side
from flopslib.errors import InputError
from flopslib.families.base import Decoder
from flopslib.families.keys import Depth, Uncountable, aliased
from flopslib.validation import Size


class MultiHead(Decoder):
    tie_word_embeddings: bool | None = True

    def head_shape(self) -> tuple[int, int, int, int]:
        """The model's width, the query heads, as many key heads, and their width."""
        width, heads = self.hidden_size, self.num_attention_heads
        if width % heads:
            raise InputError(f"num_attention_heads ({heads}) must divide hidden_size ({width}).")
        return width, heads, heads, width // heads


class Gpt2(MultiHead):
    vocab_size: Size = 50257
    hidden_size: Size = aliased(768, "hidden_size", "n_embd")
    num_hidden_layers: Depth = aliased(12, "num_hidden_layers", "n_layer")
    num_attention_heads: Size = aliased(12, "num_attention_heads", "n_head")
    max_position_embeddings: Size = aliased(1024, "max_position_embeddings", "n_positions")
    n_inner: Size | None = None
    add_cross_attention: Uncountable = None

    def embedding(self) -> Layer:
        positions = blocks.embedding(self.max_position_embeddings, self.hidden_size, "wpe")
        return blocks.embedding(self.vocab_size, self.hidden_size, "wte") + positions

    def layer(self, index: int) -> Layer:
        width, shape = self.hidden_size, self.head_shape()
        return (
            blocks.layer_norm("ln_1", width),
            blocks.attention(*shape, qkv_bias=True, out_bias=True, fused="c_attn", out="c_proj", name="attn"),
            blocks.layer_norm("ln_2", width),
            blocks.mlp(width, self.n_inner or 4 * width, bias=True, form=blocks.MlpForm(("c_fc",), "c_proj")),
        )

    def head(self) -> Layer:
        return self.head_after(blocks.layer_norm("ln_f", self.hidden_size))


class GptBigcode(Gpt2):
    multi_query: bool = True

    def head_shape(self) -> tuple[int, int, int, int]:
        width, heads, kv_heads, head_dim = super().head_shape()
        return width, heads, 1 if self.multi_query else kv_heads, head_dim


class Gptj(MultiHead):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"rotary_dim": (4,)}

    vocab_size: Size = 50400
    hidden_size: Size = aliased(4096, "hidden_size", "n_embd")
    num_hidden_layers: Depth = aliased(28, "num_hidden_layers", "n_layer")
    num_attention_heads: Size = aliased(16, "num_attention_heads", "n_head")
    n_inner: Size | None = None
    tie_word_embeddings: bool | None = False

    def embedding(self) -> Layer:
        return blocks.embedding(self.vocab_size, self.hidden_size, "wte")

    def layer(self, index: int) -> Layer:
        width = self.hidden_size
        attention = blocks.attention(*self.head_shape(), out="out_proj", name="attn")
        mlp = blocks.mlp(width, self.n_inner or 4 * width, bias=True, form=blocks.MlpForm(("fc_in",), "fc_out"))
        return blocks.layer_norm("ln_1", width), side_by_side(attention, mlp)

    def head(self) -> Layer:
        return self.head_after(blocks.layer_norm("ln_f", self.hidden_size), bias=True)


class Mpt(MultiHead):
    """`transformers` fixes the MLP at four times the width, and reads neither `no_bias` nor `attn_type`."""

    vocab_size: Size = 50368
    hidden_size: Size = aliased(2048, "hidden_size", "d_model")
    num_hidden_layers: Depth = aliased(24, "num_hidden_layers", "n_layers")
    num_attention_heads: Size = aliased(16, "num_attention_heads", "n_heads")

    def embedding(self) -> Layer:
        return blocks.embedding(self.vocab_size, self.hidden_size, "wte")

    def layer(self, index: int) -> Layer:
        width = self.hidden_size
        return (
            blocks.rms_norm("norm_1", width),
            blocks.attention(*self.head_shape(), fused="Wqkv", out="out_proj", name="attn"),
            blocks.rms_norm("norm_2", width),
            blocks.mlp(width, 4 * width, form=blocks.UNGATED, name="ffn"),
        )
