"""GLM-4.1V and GLM-4.5V."""

from dataclasses import replace

from flopslib.architecture import Block
from flopslib.blocks import GATED
from flopslib.families.glm import Glm4vMoeText, Glm4vText
from flopslib.families.keys import Depth, aliased
from flopslib.families.vision import parts
from flopslib.families.vision.parts import LAYER_NORM, RMS_NORM, Tower
from flopslib.families.vision.qwen2 import QwenTower, WithQwenTower
from flopslib.validation import Size
from flopslib.workload import Patches


class Glm4Vision(QwenTower):
    """Its layers' MLP is `out_hidden_size` wide; `intermediate_size` is the merger's."""

    depth: Depth = aliased(24, "num_hidden_layers", "depth")
    hidden_size: Size = 1536
    num_heads: Size = aliased(12, "num_attention_heads", "num_heads")
    attention_bias: bool = False
    image_size: Size = 336
    out_hidden_size: Size = 4096
    intermediate_size: Size = 13696

    def tower(self) -> Tower:
        width = self.hidden_size
        positions = parts.positions("position_embedding", (self.image_size // self.patch_size) ** 2, width)
        attention = parts.attention(width, self.num_heads, qkv_bias=self.attention_bias, out_bias=False)
        layer = self.layer(width, RMS_NORM, attention, parts.mlp(width, self.out_hidden_size, GATED, bias=False))
        before, after = (parts.norm(name, width, RMS_NORM) for name in ("post_conv_layernorm", "post_layernorm"))
        encoder = self.embedding(width, positions, bias=True), before, *layer * self.depth, after
        merger = gated_merger(width, self.spatial_merge_size, self.out_hidden_size, self.intermediate_size)
        return Tower((*encoder, merger), self.spatial_merge_size)


def gated_merger(width: int, merge: int, outputs: int, inner: int) -> Block:
    merged = Patches(merge)
    downsample = parts.projection("downsample", width * merge**2, outputs, merged)
    front = parts.chain(
        replace(downsample, in_all_linear=False),
        parts.projection("merger.proj", outputs, outputs, merged, bias=False),
        parts.projector_norm("merger.post_projection_norm", outputs, LAYER_NORM, merged),
    )
    ups = [parts.projection(f"merger.{name}", outputs, inner, merged, bias=False) for name in GATED.up]
    down = parts.projection("merger.down_proj", inner, outputs, merged, bias=False)
    gated = *(replace(up, reads=(front[-1].name,)) for up in ups), replace(down, reads=tuple(up.name for up in ups))
    return Block("", front + gated)


class Glm4v(WithQwenTower):
    tied_by = "either"

    text_config: Glm4vText
    vision_config: Glm4Vision


class Glm4vMoe(WithQwenTower):
    tied_by = "either"

    text_config: Glm4vMoeText
    vision_config: Glm4Vision
