"""Apertus."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.wiring import feeding
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.keys import Depth
from flopslib.ops import Component, Scale
from flopslib.validation import Size

_XIELU = Scale("act_fn", Component.MLP, ("up_proj",), 2, 0)
"""The activation learns a slope for each sign."""


class Apertus(GroupedQueryDecoder):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"hidden_act": ("xielu", "relu2")}

    vocab_size: Size = 131072
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    attention_bias: bool = False
    intermediate_size: Size = 14336
    hidden_act: str = "xielu"

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias, qk_norm=True)

    def feed_forward(self, index: int) -> Block:
        mlp = blocks.mlp(self.hidden_size, self.intermediate_size, form=blocks.UNGATED)
        return feeding(mlp, "down_proj", _XIELU) if self.hidden_act == "xielu" else mlp

    def layer(self, index: int) -> Layer:
        first, second = (
            blocks.rms_norm(f"{name}_layernorm", self.hidden_size) for name in ("attention", "feedforward")
        )
        return first, self.mixer(index), second, self.feed_forward(index)
