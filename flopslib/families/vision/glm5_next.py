"""GLM-5-Next."""

from collections.abc import Mapping
from typing import Any

from flopslib import blocks
from flopslib.families.glm5_next import Glm5NextText
from flopslib.families.keys import Depth, aliased
from flopslib.families.vision import parts
from flopslib.families.vision.glm import gated_merger
from flopslib.families.vision.parts import RMS_NORM, Tower
from flopslib.families.vision.qwen2 import QwenTower, WithQwenTower
from flopslib.validation import Size


class Glm5NextVision(QwenTower):
    depth: Depth = aliased(24, "num_hidden_layers", "depth")
    hidden_size: Size = 1024
    attention_bias: bool = True
    intermediate_size: Size = 4096
    out_hidden_size: Size = 1536
    projection_intermediate_size: Size = 10240

    def tower(self) -> Tower:
        width, bias, merge = self.hidden_size, self.attention_bias, self.spatial_merge_size
        attention = parts.attention(width, self.num_heads, qkv_bias=bias, out_bias=bias, qk_norm=True)
        layer = self.layer(
            width, RMS_NORM, attention, parts.mlp(width, self.intermediate_size, blocks.GATED, bias=bias)
        )
        encoder = self.embedding(width, bias=True), *layer * self.depth, parts.norm("post_layernorm", width, RMS_NORM)
        merger = gated_merger(width, merge, self.out_hidden_size, self.projection_intermediate_size)
        return Tower((*encoder, merger), merge)


class Glm5Next(WithQwenTower):
    text_config: Glm5NextText
    vision_config: Glm5NextVision

    @classmethod
    def absent(cls, part: str, outer: Mapping[str, Any]) -> Mapping[str, Any]:
        return outer if part == "text_config" else {}
