"""Mistral 3, whose tower is Pixtral's."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import model_validator

from flopslib.architecture import Block
from flopslib.blocks import GATED
from flopslib.families.keys import Depth
from flopslib.families.llama import Mistral
from flopslib.families.vision import parts
from flopslib.families.vision.base import AnyDecoder
from flopslib.families.vision.parts import RMS_NORM, Tower
from flopslib.families.vision.plain import PlainVision
from flopslib.validation import Size
from flopslib.workload import Patches

_MISTRAL_SMALL: dict[str, dict[str, Any]] = {
    "text_config": {
        "vocab_size": 131072,
        "hidden_size": 5120,
        "num_hidden_layers": 40,
        "head_dim": 128,
        "intermediate_size": 32768,
        "sliding_window": None,
    },
    "vision_config": {"patch_size": 14},
}


class Pixtral(PlainVision):
    hidden_size: Size = 1024
    intermediate_size: Size = 4096
    num_hidden_layers: Depth = 24
    num_channels: Size = 3
    patch_size: Size = 16


class Mistral3(AnyDecoder):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"vision_feature_layer": (-1, -1, [-1, -2])}

    text_config: Mistral
    vision_config: Pixtral
    vision_feature_layer: int | tuple[int, ...] = -1
    multimodal_projector_bias: bool = False
    spatial_merge_size: Size = 2
    tie_word_embeddings: bool | None = True

    @classmethod
    def absent(cls, part: str, outer: Mapping[str, Any]) -> Mapping[str, Any]:
        return _MISTRAL_SMALL[part]

    @model_validator(mode="before")
    @classmethod
    def _drop_layer_types(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Only in a file of its own does a Mistral config with `layer_types` become a Ministral one."""
        text = values.get("text_config")
        if isinstance(text, Mapping) and text.get("model_type", "mistral") == "mistral":
            return {**values, "text_config": {**text, "layer_types": None}}
        return values

    def tower(self) -> Tower:
        vision, width = self.vision_config, self.vision_config.hidden_size
        embedding = parts.patch_embedding("patch_conv", vision.num_channels * vision.patch_size**2, width, bias=False)
        attention = parts.attention(
            width,
            vision.num_attention_heads,
            qkv_bias=False,
            out_bias=False,
            fused=None,
            out="o_proj",
            name="attention",
        )
        mlp = parts.mlp(width, vision.intermediate_size, GATED, bias=False, name="feed_forward")
        before, first, second = (parts.norm(name, width, RMS_NORM) for name in ("ln_pre", "attention_norm", "ffn_norm"))
        layers = (first, attention, second, mlp) * vision.num_hidden_layers
        from_last = self.vision_feature_layer in (-1, (-1,), vision.num_hidden_layers)
        flaw = None if from_last else "only a vision_feature_layer of -1 can be counted"
        return Tower((embedding, before, *layers, self._projector()), self.spatial_merge_size, flaw=flaw)

    def _projector(self) -> Block:
        width, outputs, merge = self.vision_config.hidden_size, self.text_config.hidden_size, self.spatial_merge_size
        features = 1 if isinstance(self.vision_feature_layer, int) else len(self.vision_feature_layer)
        merged, bias = Patches(merge), self.multimodal_projector_bias
        ops = parts.chain(
            parts.projector_norm("norm", width, RMS_NORM),
            parts.projection("patch_merger.merging_layer", width * merge**2, width, merged, bias=False),
            parts.projection("linear_1", width * features, outputs, merged, bias),
            parts.projection("linear_2", outputs, outputs, merged, bias),
        )
        return Block("multi_modal_projector", ops)
