"""The Gemma 4 that has no encoders: pixels and sound are mapped straight to tokens."""

from typing import Any, ClassVar

from flopslib.architecture import Block, Layer
from flopslib.blocks import IN
from flopslib.families.gemma4 import Gemma4UnifiedText
from flopslib.families.keys import ConfigPart
from flopslib.families.vision import parts
from flopslib.families.vision.gemma4 import Gemma4, idle
from flopslib.families.vision.grids import CausalAndImagePairs
from flopslib.families.vision.parts import LAYER_NORM
from flopslib.ops import Component, Embedding, Linear, Scale
from flopslib.validation import Size
from flopslib.workload import CausalPairs, Patches


class PixelEmbedder(ConfigPart):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"mm_embed_dim": (37,), "output_proj_dims": (37,)}

    patch_size: Size = 16
    pooling_kernel_size: Size = 3
    mm_embed_dim: Size = 3840
    mm_posemb_size: Size = 1120
    output_proj_dims: Size = 3840

    def stack(self, outputs: int) -> Layer:
        width, part, merged = self.mm_embed_dim, Component.VISION_EMBEDDING, Patches(self.pooling_kernel_size)
        pixels = 3 * (self.pooling_kernel_size * self.patch_size) ** 2
        embedding = parts.chain(
            Scale("patch_ln1", part, IN, LAYER_NORM * pixels, pixels, merged),
            Linear("patch_dense", part, IN, pixels, width, bias=True, per=merged),
            Scale("patch_ln2", part, IN, LAYER_NORM * width, width, merged),
            Embedding("pos_embedding", part, IN, 2 * self.mm_posemb_size, width, merged),
            Scale("pos_norm", part, IN, LAYER_NORM * width, width, merged),
        )
        matrix = parts.projection("embedding_projection", self.output_proj_dims, outputs, merged, bias=False)
        return Block("embed_vision", embedding), Block("embed_vision.multimodal_embedder", (matrix,))


class SoundEmbedder(ConfigPart):
    audio_embed_dim: Size = 640

    def stack(self, outputs: int) -> Layer:
        return (idle({"embed_audio.embedding_projection": (self.audio_embed_dim, outputs)}, 0),)


class Gemma4Unified(Gemma4):
    text_config: Gemma4UnifiedText
    vision_config: PixelEmbedder | None = None  # type: ignore[assignment]
    audio_config: SoundEmbedder | None = None  # type: ignore[assignment]

    def image_mask(self, window: int | None, merge: int) -> CausalPairs:
        return CausalAndImagePairs(window, merge, whole=True)
