"""MiniMax-M3, whose tower attends across a clip's frames."""

from flopslib.architecture import Block
from flopslib.families.keys import Depth
from flopslib.families.minimax import MinimaxM3Text
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.grids import ClipPairs
from flopslib.families.vision.parts import LAYER_NORM, PATCHES, Tower
from flopslib.families.vision.plain import PlainVision
from flopslib.validation import Size
from flopslib.workload import Patches


class MinimaxVision(PlainVision):
    hidden_size: Size = 1280
    intermediate_size: Size = 5120
    num_hidden_layers: Depth = 32
    num_channels: Size = 3
    temporal_patch_size: Size = 2
    spatial_merge_size: Size = 2


class MinimaxM3(VisionLanguage):
    tied_by = "either"

    text_config: MinimaxM3Text
    vision_config: MinimaxVision
    projector_hidden_size: Size = 6144

    def tower(self) -> Tower:
        vision, inner, outputs = self.vision_config, self.projector_hidden_size, self.text_config.hidden_size
        width, merge = vision.hidden_size, vision.spatial_merge_size
        pixels = vision.num_channels * vision.temporal_patch_size * vision.patch_size**2
        embedding = parts.patch_embedding("embeddings.proj", pixels, width, bias=False)
        projector = parts.chain(
            parts.projection("linear_1", width, inner, PATCHES),
            parts.projection("linear_2", inner, outputs, PATCHES),
            parts.projection("merge_linear_1", outputs * merge**2, inner, Patches(merge)),
            parts.projection("merge_linear_2", inner, outputs, Patches(merge)),
        )
        encoder = embedding, parts.norm("pre_layrnorm", width, LAYER_NORM), *vision.layers(pairs=ClipPairs())
        return Tower((*encoder, Block("multi_modal_projector", projector)), merge)
