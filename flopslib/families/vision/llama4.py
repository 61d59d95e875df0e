"""Llama 4, whose tower takes square tiles of one size."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from flopslib.architecture import Block
from flopslib.families.keys import Depth
from flopslib.families.llama4 import Llama4Text
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.grids import Frames
from flopslib.families.vision.parts import LAYER_NORM, Tower
from flopslib.families.vision.plain import PlainVision
from flopslib.validation import Size
from flopslib.workload import Patches


class Llama4Vision(PlainVision):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "hidden_size": (72,),
        "intermediate_size": (288,),
        "image_size": (12,),
        **dict.fromkeys(("projector_input_dim", "projector_output_dim", "vision_output_dim"), (37,)),
    }

    hidden_size: Size = 768
    intermediate_size: Size = 5632
    num_hidden_layers: Depth = 34
    num_channels: Size = 3
    image_size: Size = 448
    pixel_shuffle_ratio: Annotated[float, Field(ge=1e-3, le=1)] = 0.5
    projector_input_dim: Size = 4096
    projector_output_dim: Size = 4096
    vision_output_dim: Size = 7680

    def tower(self, outputs: int) -> Tower:
        width, side, merge = self.hidden_size, self.image_size // self.patch_size, round(1 / self.pixel_shuffle_ratio)
        # A class token joins each tile's patches, and is dropped before the projector.
        length, merged = side**2 + 1, Patches(merge)
        tokens, pairs, pixels = Frames(length), Frames(length**2), self.num_channels * self.patch_size**2
        tables = (
            parts.positions("class_embedding", 1, width),
            parts.positions("positional_embedding_vlm", length, width),
        )
        embedding = parts.patch_embedding("patch_embedding.linear", pixels, width, *tables, bias=False, is_linear=True)
        layers = self.layers(("input_layernorm", "post_attention_layernorm"), out="o_proj", pairs=pairs, per=tokens)
        before, after = (parts.norm(name, width, LAYER_NORM, tokens) for name in ("layernorm_pre", "layernorm_post"))
        shapes = {
            "vision_adapter.mlp.fc1": (self.intermediate_size, self.projector_input_dim),
            "vision_adapter.mlp.fc2": (self.projector_output_dim, self.projector_output_dim),
            "multi_modal_projector.linear_1": (self.vision_output_dim, outputs),
        }
        projector = parts.chain(*(parts.projection(name, *shape, merged, bias=False) for name, shape in shapes.items()))
        return Tower((embedding, before, *layers, after, Block("", projector)), merge, side, flaw=self._flaw(merge))

    def _flaw(self, merge: int) -> str | None:
        if self.intermediate_size != self.hidden_size * merge**2:
            return f"vision_config needs an intermediate_size of {merge**2} times its hidden_size"
        if not self.projector_input_dim == self.projector_output_dim == self.vision_output_dim:
            return "vision_config needs equal projector_input_dim, projector_output_dim and vision_output_dim"
        return None


class Llama4(VisionLanguage):
    tied_by = "text"

    text_config: Llama4Text
    vision_config: Llama4Vision | None = None
    """Without one, the config is that of the causal language model."""

    def tower(self) -> Tower | None:
        return self.vision_config.tower(self.text_config.hidden_size) if self.vision_config else None
