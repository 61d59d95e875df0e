"""Step 3.7, whose tower ends in two convolutions that each halve the grid."""

from dataclasses import replace
from typing import Any, ClassVar

from flopslib.architecture import Block, Layer
from flopslib.families.keys import ConfigPart, Depth, Ratio, aliased
from flopslib.families.step import Step35
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.parts import FRAME_PAIRS, LAYER_NORM, PATCHES, RMS_NORM, Tower
from flopslib.validation import Size
from flopslib.workload import Patches, Statistic

KERNEL = 3


def scaled_layer(width: int, heads: int, inner: int, pairs: Statistic = FRAME_PAIRS, per: Statistic = PATCHES) -> Layer:
    """A layer that scales each block's result by learned weights."""
    return (
        parts.norm("layernorm_before", width, LAYER_NORM, per),
        parts.attention(width, heads, pairs=pairs, per=per, fused=None, out="out_proj", name="self_attn"),
        parts.norm("lambda_1", width, RMS_NORM, per),
        parts.norm("layernorm_after", width, LAYER_NORM, per),
        parts.mlp(width, inner, per=per),
        parts.norm("lambda_2", width, RMS_NORM, per),
    )


class StepVision(ConfigPart):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"hidden_size": (72, 168), "mlp_ratio": (0.7, 2.0)}

    hidden_size: Size = aliased(1536, "width", "hidden_size")
    num_hidden_layers: Depth = aliased(47, "layers", "num_hidden_layers")
    num_attention_heads: Size = aliased(16, "heads", "num_attention_heads")
    mlp_ratio: Ratio = 8960 / 1536
    num_channels: Size = 3
    image_size: Size = 728
    patch_size: Size = 14

    def stack(self) -> Layer:
        width, patch = self.hidden_size, self.patch_size
        positions = parts.positions("embeddings.position_embedding", (self.image_size // patch) ** 2, width)
        pixels = self.num_channels * patch**2
        embedding = parts.patch_embedding("embeddings.patch_embedding", pixels, width, positions, bias=False)
        layers = scaled_layer(width, self.num_attention_heads, int(width * self.mlp_ratio)) * self.num_hidden_layers
        first = parts.projection("downsampler1", KERNEL**2 * width, 2 * width, Patches(2))
        second = parts.projection("downsampler2", KERNEL**2 * 2 * width, 4 * width, Patches(4))
        halving = parts.chain(*(replace(convolution, in_all_linear=False) for convolution in (first, second)))
        return embedding, parts.norm("pre_layernorm", width, LAYER_NORM), *layers, Block("", halving)


class Step37(VisionLanguage):
    text_config: Step35
    vision_config: StepVision
    projector_bias: bool = False

    def tower(self) -> Tower:
        inputs, outputs = 4 * self.vision_config.hidden_size, self.text_config.hidden_size
        projector = parts.projection("multi_modal_projector", inputs, outputs, Patches(4), self.projector_bias)
        return Tower((*self.vision_config.stack(), Block("", (projector,))), 4)
