"""ERNIE 4.5 VL, in which image tokens have experts of their own."""

from dataclasses import replace
from typing import Any, ClassVar

from flopslib.architecture import Block
from flopslib.blocks import reused
from flopslib.blocks.wiring import side_by_side
from flopslib.families.base import DENSE, SPARSE, Rules
from flopslib.families.ernie import ErnieExperts
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.grids import Never
from flopslib.families.vision.parts import LAYER_NORM, RMS_NORM, Tower
from flopslib.families.vision.qwen2 import QwenTower
from flopslib.ops import Linear
from flopslib.validation import Size


@reused
def _unvisited(experts: Block) -> Block:
    return experts._replace(ops=tuple(replace(op, visited=0) if isinstance(op, Linear) else op for op in experts.ops))


class ErnieVlText(ErnieExperts):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"moe_intermediate_size": ([21, 13], [9, 35]), "head_dim": (12, 24)}

    mlp_layer_types: tuple[str, ...] | None = None
    moe_intermediate_size: tuple[Size, Size] = (1536, 512)
    """For text, and for images."""

    def rules(self) -> Rules:
        return {"mlp_layer_types": lambda index: SPARSE if index else DENSE}

    def feed_forward(self, index: int) -> Block:
        if self.entry("mlp_layer_types", index, DENSE, SPARSE) == DENSE:
            return super().feed_forward(index)
        text, image = self.moe_intermediate_size
        for_images = _unvisited(self.routed(image, name="mlp.vision_moe"))
        return side_by_side(self.routed(text, name="mlp.text_moe"), for_images, Block("mlp", self.shared(text)))


class ErnieVision(QwenTower):
    hidden_size: Size = 1280
    intermediate_size: Size = 5120
    temporal_merge_size: Size = 2


class ErnieVl(VisionLanguage):
    text_config: ErnieVlText
    vision_config: ErnieVision
    tie_word_embeddings: bool | None = True

    def tower(self) -> Tower:
        vision, outputs, never = self.vision_config, self.text_config.hidden_size, Never()
        width, merge = vision.hidden_size, vision.spatial_merge_size
        pixels, joined = vision.in_channels * vision.patch_size**2, width * merge**2
        embedding = parts.patch_embedding("patch_embed.proj", pixels, width, bias=False, is_linear=True)
        attention, mlp = parts.attention(width, vision.num_heads), parts.mlp(width, vision.intermediate_size)
        layers = vision.layer(width, LAYER_NORM, attention, mlp) * vision.depth
        stages = {"spatial_linear": joined, "temporal_linear": joined * vision.temporal_merge_size}
        resampler = parts.chain(
            *(
                op
                for name, inputs in stages.items()
                for op in (
                    parts.projection(f"{name}.fc1", inputs, joined, never),
                    parts.projection(f"{name}.fc2", joined, joined, never),
                    parts.projector_norm(f"{name}.ln", joined, LAYER_NORM, never),
                )
            ),
            parts.projection("mlp", joined, outputs, never),
            parts.projector_norm("after_norm", outputs, RMS_NORM, never),
        )
        stack = embedding, *layers, parts.norm("ln", width, LAYER_NORM), Block("resampler_model", resampler)
        return Tower(stack, merge, flaw="their tokens go to other experts than text does, which cannot be counted")
