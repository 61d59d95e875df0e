"""Kimi K2.5, whose tower attends across a clip's frames and then averages them."""

from typing import Any, ClassVar

from flopslib.architecture import Block
from flopslib.families.deepseek import DeepseekV3
from flopslib.families.keys import Depth
from flopslib.families.vision import parts
from flopslib.families.vision.base import AnyDecoder
from flopslib.families.vision.grids import ClipPairs, PooledPatches
from flopslib.families.vision.parts import LAYER_NORM, Tower
from flopslib.families.vision.plain import PlainVision
from flopslib.validation import Size


class MoonVit(PlainVision):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "hidden_size": (72,),
        "merge_kernel_size": ([2, 2], [3, 3]),
        "pos_emb_height": (7,),
        "pos_emb_time": (2, 4),
    }

    hidden_size: Size = 1152
    intermediate_size: Size = 4304
    num_hidden_layers: Depth = 27
    pos_emb_height: Size = 64
    pos_emb_width: Size = 64
    pos_emb_time: Size = 4
    merge_kernel_size: tuple[Size, Size] = (2, 2)


class KimiK25(AnyDecoder):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"projection_hidden_size": (72,)}

    text_config: DeepseekV3
    vision_config: MoonVit
    projection_hidden_size: Size = 1152
    tie_word_embeddings: bool | None = True

    def tower(self) -> Tower:
        vision = self.vision_config
        width, (merge, across) = vision.hidden_size, vision.merge_kernel_size
        positions = parts.positions("pos_emb", vision.pos_emb_height * vision.pos_emb_width, width)
        embedding = parts.patch_embedding("patch_embed.proj", 3 * vision.patch_size**2, width, positions, bias=True)
        layers = vision.layers(("norm1", "norm2"), name="attn", out="proj", pairs=ClipPairs())
        joined, merged = width * merge * across, PooledPatches(merge)
        projector = parts.chain(
            parts.projector_norm("pre_norm", self.projection_hidden_size, LAYER_NORM, PooledPatches(1)),
            parts.projection("in_proj", joined, joined, merged),
            parts.projection("out_proj", joined, self.text_config.hidden_size, merged),
        )
        return Tower(
            (embedding, *layers, parts.norm("final_layernorm", width, LAYER_NORM), Block("mm_projector", projector)),
            merge,
            pooled_frames=vision.pos_emb_time,
            flaw=None if merge == across else "only a square merge_kernel_size can be counted",
        )
