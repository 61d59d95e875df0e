"""Bamba and Falcon-H1, which mix Mamba-2 with attention, and the config keys that such hybrids share."""

from typing import Any, ClassVar, Literal

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import side_by_side
from flopslib.errors import InputError
from flopslib.families.base import Decoder
from flopslib.families.llama import Llama
from flopslib.validation import Size


class MambaMixer(Decoder):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"mamba_d_head": ("auto", 24)}

    mamba_expand: Size = 2
    mamba_n_heads: Size = 128
    mamba_d_head: Size | Literal["auto"] = "auto"
    mamba_n_groups: Size = 1
    mamba_d_state: Size = 256
    mamba_d_conv: Size = 4
    mamba_chunk_size: Size = 256
    mamba_conv_bias: bool | None = True
    mamba_proj_bias: bool | None = False

    def mamba(self, inner: int | None = None, **options: Any) -> Block:
        inner, heads = inner or self.mamba_expand * self.hidden_size, self.mamba_n_heads
        if inner % heads or self.mamba_d_head not in ("auto", inner // heads):
            sizes = f"mamba_n_heads ({heads}) x mamba_d_head ({self.mamba_d_head})"
            raise InputError(f"{sizes} must give the mixer's width ({inner}).")
        return blocks.mamba2(
            self.hidden_size,
            heads=heads,
            head_dim=inner // heads,
            state=self.mamba_d_state,
            groups=self.mamba_n_groups,
            kernel=self.mamba_d_conv,
            chunk=self.mamba_chunk_size,
            bias=bool(self.mamba_proj_bias),
            conv_bias=bool(self.mamba_conv_bias),
            name="mamba",
            **options,
        )


class _Hybrid(Llama, MambaMixer):
    vocab_size: Size = 128000
    num_key_value_heads: Size | None = 8
    intermediate_size: Size = 14336

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size, bias=self.mlp_bias, name="feed_forward")

    def layer(self, index: int) -> Layer:
        first, second = (blocks.rms_norm(f"{name}_layernorm", self.hidden_size) for name in ("input", "pre_ff"))
        return first, self.mixer(index), second, self.feed_forward(index)

    def head(self) -> Layer:
        return self.head_after(blocks.rms_norm("final_layernorm", self.hidden_size))


class Bamba(_Hybrid):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"attn_layer_indices": (None, [0], [1, 2])}

    attn_layer_indices: frozenset[int] | None = None

    def mixer(self, index: int) -> Block:
        return super().mixer(index) if index in (self.attn_layer_indices or ()) else self.mamba()


class FalconH1(_Hybrid):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"mamba_d_ssm": (None, 90, 144)}

    mamba_d_ssm: Size | None = 1024
    mamba_rms_norm: bool | None = False
    projectors_bias: bool | None = False

    def mixer(self, index: int) -> Block:
        mamba = self.mamba(self.mamba_d_ssm, norm=bool(self.mamba_rms_norm), out_bias=bool(self.projectors_bias))
        return side_by_side(mamba, super().mixer(index))
