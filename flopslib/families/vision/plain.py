"""The plain vision transformer, with separate projections for queries, keys and values."""

from typing import Any, ClassVar

from flopslib.architecture import Layer
from flopslib.families.keys import ConfigPart, Depth
from flopslib.families.vision import parts
from flopslib.families.vision.parts import FRAME_PAIRS, LAYER_NORM, PATCHES
from flopslib.validation import Size
from flopslib.workload import Statistic


class PlainVision(ConfigPart):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"hidden_size": (72, 168)}

    hidden_size: Size
    intermediate_size: Size
    num_hidden_layers: Depth
    num_attention_heads: Size = 16
    patch_size: Size = 14

    def layers(
        self,
        norms: tuple[str, str] = ("layer_norm1", "layer_norm2"),
        *,
        name: str = "self_attn",
        out: str = "out_proj",
        pairs: Statistic = FRAME_PAIRS,
        per: Statistic = PATCHES,
    ) -> Layer:
        width, heads = self.hidden_size, self.num_attention_heads
        first, second = (parts.norm(norm, width, LAYER_NORM, per) for norm in norms)
        attention = parts.attention(width, heads, pairs=pairs, per=per, fused=None, out=out, name=name)
        return (first, attention, second, parts.mlp(width, self.intermediate_size, per=per)) * self.num_hidden_layers
