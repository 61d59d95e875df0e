"""Gemma 3, whose tower is SigLIP."""

from collections.abc import Callable
from dataclasses import replace
from math import isqrt
from typing import Any, ClassVar

from flopslib.architecture import Architecture, Block, Layer
from flopslib.blocks import IN
from flopslib.blocks.sparse import detached
from flopslib.families.gemma import Gemma3Text
from flopslib.families.keys import Depth
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.grids import CausalAndImagePairs, Frames
from flopslib.families.vision.parts import LAYER_NORM, PATCHES, RMS_NORM, Tower
from flopslib.families.vision.plain import PlainVision
from flopslib.ops import AttentionCore, Component, Linear, Op, Scale
from flopslib.validation import Size
from flopslib.workload import CausalPairs, Patches


class Siglip(PlainVision):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"image_size": (12, 13)}

    hidden_size: Size = 768
    intermediate_size: Size = 3072
    num_hidden_layers: Depth = 12
    num_attention_heads: Size = 12
    num_channels: Size = 3
    image_size: Size = 224
    patch_size: Size = 16
    vision_use_head: bool = True

    @property
    def side(self) -> int:
        return self.image_size // self.patch_size

    def encoder(self) -> Layer:
        width, pixels = self.hidden_size, self.num_channels * self.patch_size**2
        positions = parts.positions("position_embedding", self.side**2, width)
        embedding = parts.patch_embedding("patch_embedding", pixels, width, positions, bias=True)
        return embedding, *self.layers(), parts.norm("post_layernorm", width, LAYER_NORM)

    def pooling_head(self) -> tuple[Op, ...]:
        """One learned query attends to a frame. It runs if it is there, though nothing reads its result."""
        width, heads, part, frames = self.hidden_size, self.num_attention_heads, Component.VISION_MLP, Frames()
        dim, inner = width // heads, self.intermediate_size
        ops = (
            Scale("head.probe_and_norm", part, (), 3 * width, width, frames),
            Linear("head.query", part, IN, width, width, True, in_all_linear=False, per=frames),
            Linear("head.keys_values", part, IN, width, 2 * width, True, in_all_linear=False, per=PATCHES),
            AttentionCore(
                "head.core", Component.VISION_ATTENTION_CORE, IN * 3, heads, heads, dim, dim, PATCHES, frames
            ),
            Linear("head.output", part, IN, width, width, True, in_all_linear=False, per=frames),
            Linear("head.mlp.fc1", part, IN, width, inner, True, per=frames),
            Linear("head.mlp.fc2", part, IN, inner, width, True, per=frames),
        )
        return detached(*ops) if self.vision_use_head else ()


class Gemma3(VisionLanguage):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"mm_tokens_per_image": (4, 16)}

    text_config: Gemma3Text
    vision_config: Siglip
    mm_tokens_per_image: Size = 256
    tie_word_embeddings: bool | None = True

    def tower(self) -> Tower:
        vision, tokens = self.vision_config, isqrt(self.mm_tokens_per_image)
        merge = max(vision.side // tokens, 1)
        width, per = vision.hidden_size, Patches(merge)
        matrix = parts.projection("mm_input_projection_weight", width, self.text_config.hidden_size, per, bias=False)
        norm = parts.projector_norm("mm_soft_emb_norm", width, RMS_NORM, per)
        projector = Block("", parts.chain(norm, replace(matrix, in_all_linear=False)) + vision.pooling_head())
        flaw = f"{vision.side} x {vision.side} patches do not pool evenly into mm_tokens_per_image"
        return Tower(
            (*vision.encoder(), projector), merge, vision.side, flaw=None if merge * tokens == vision.side else flaw
        )

    def architecture(self) -> Architecture:
        return with_masks(super().architecture(), CausalAndImagePairs)


def with_masks(architecture: Architecture, mask: Callable[[int | None, int], CausalPairs]) -> Architecture:
    """Replace each causal mask of the decoder by the `mask` for its window and for the tower's merge size."""
    if not (tower := architecture.vision):
        return architecture

    def opened(op: Op) -> Op:
        if isinstance(op, AttentionCore) and isinstance(op.pairs, CausalPairs):
            return replace(op, pairs=mask(op.pairs.window, tower.merge))
        return op

    distinct = {id(layer): layer for layer in architecture.layers}
    layers = {key: tuple(Block(b.name, tuple(map(opened, b.ops))) for b in layer) for key, layer in distinct.items()}
    return replace(architecture, layers=tuple(layers[id(layer)] for layer in architecture.layers))
