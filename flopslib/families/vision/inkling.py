"""Inkling 2, whose tower attends across a clip's frames and to one class token."""

from dataclasses import dataclass
from typing import Any, ClassVar

from flopslib.architecture import Block
from flopslib.families.inkling import Inkling2Text
from flopslib.families.keys import ConfigPart, Depth, Ratio, aliased
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.parts import LAYER_NORM, Tower
from flopslib.families.vision.step import scaled_layer
from flopslib.validation import Size
from flopslib.workload import Batch, Patches, Statistic


@dataclass(frozen=True)
class ClipTokens(Statistic):
    """Each clip's patches and its class token, or with a `power` of 2 their pairs."""

    power: int = 1

    def total(self, batch: Batch) -> int:
        return sum(int((t * h * w + 1) ** self.power) for t, h, w in batch.images)


class InklingVision(ConfigPart):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "hidden_size": (72, 168),
        "mlp_ratio": (0.7, 2.0),
        "text_hidden_size": (120,),
    }

    hidden_size: Size = 1024
    num_hidden_layers: Depth = 23
    num_attention_heads: Size = 16
    intermediate_size: Size | None = None
    mlp_ratio: Ratio = 4.0
    num_channels: Size = 3
    patch_size: Size = aliased(20, "native_patch_size", "patch_size")
    spatial_merge_size: Size = aliased(2, "adapter_merge_size", "spatial_merge_size")
    posemb_grid_size: Size = 32
    projection_hidden_dim: Size = 4096
    projector_bias: bool = False


class Inkling2(VisionLanguage):
    text_config: Inkling2Text
    vision_config: InklingVision

    def tower(self) -> Tower:
        vision, tokens = self.vision_config, ClipTokens()
        width, merge, bias = vision.hidden_size, vision.spatial_merge_size, vision.projector_bias
        embedding = parts.patch_embedding(
            "embeddings.patch_embedding",
            vision.num_channels * vision.patch_size**2,
            width,
            parts.positions("embeddings.position_embedding", vision.posemb_grid_size**2, width),
            parts.positions("embeddings.class_embedding", 1, width),
            parts.positions("embeddings.cls_position_embedding", 1, width),
            bias=False,
            is_linear=True,
        )
        inner = vision.intermediate_size or int(width * vision.mlp_ratio)
        layers = (
            scaled_layer(width, vision.num_attention_heads, inner, ClipTokens(2), tokens) * vision.num_hidden_layers
        )
        merger = parts.chain(
            parts.projection("linear_1", width * merge**2, vision.projection_hidden_dim, Patches(merge), bias),
            parts.projection(
                "linear_2", vision.projection_hidden_dim, self.text_config.hidden_size, Patches(merge), bias
            ),
        )
        norm = parts.norm("pre_layernorm", width, LAYER_NORM, tokens)
        return Tower((embedding, norm, *layers, Block("merger", merger)), merge)
