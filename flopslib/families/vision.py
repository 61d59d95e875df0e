"""The Qwen vision tower, and the config that joins it to a decoder."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from pydantic import model_validator

from flopslib.architecture import Architecture, Block, VisionTower
from flopslib.blocks import IN
from flopslib.errors import InputError, unknown
from flopslib.families.base import ConfigPart, Decoder, Depth, Family, aliased
from flopslib.ops import AttentionCore, Component, Embedding, Linear, Scale
from flopslib.validation import Size
from flopslib.workload import FramePairs, Patches

PATCHES = Patches()


def _layer_norm(name: str, width: int) -> Block:
    return Block("", (Scale(name, Component.VISION_NORM, IN, 2 * width, width, PATCHES),))


def _mlp(name: str, part: Component, inputs: int, inner: int, outputs: int, per: Patches) -> Block:
    first = Linear("linear_fc1", part, IN, inputs, inner, bias=True, per=per)
    return Block(name, (first, Linear("linear_fc2", part, (first.name,), inner, outputs, bias=True, per=per)))


class QwenVision(ConfigPart):
    depth: Depth = aliased(27, "num_hidden_layers", "depth")
    hidden_size: Size = 1152
    intermediate_size: Size = 4304
    num_heads: Size = aliased(16, "num_attention_heads", "num_heads")
    in_channels: Size = 3
    patch_size: Size = 16
    temporal_patch_size: Size = 2
    spatial_merge_size: Size = 2
    out_hidden_size: Size = 3584
    num_position_embeddings: Size = 2304

    def tower(self) -> VisionTower:
        width, merge = self.hidden_size, self.spatial_merge_size
        layer = (
            _layer_norm("norm1", width),
            self._attention(),
            _layer_norm("norm2", width),
            _mlp("mlp", Component.VISION_MLP, width, self.intermediate_size, width, PATCHES),
        )
        joined = width * merge**2
        merger = _mlp("merger", Component.VISION_MERGER, joined, joined, self.out_hidden_size, Patches(merge))
        return VisionTower((self._embedding(), *layer * self.depth, _layer_norm("merger.norm", width), merger), merge)

    def _embedding(self) -> Block:
        part, width = Component.VISION_EMBEDDING, self.hidden_size
        pixels = self.in_channels * self.temporal_patch_size * self.patch_size**2
        # A convolution whose stride is its kernel is a linear map of each patch.
        patches = Linear("patch_embed.proj", part, IN, pixels, width, bias=True, in_all_linear=False, per=PATCHES)
        return Block("", (patches, Embedding("pos_embed", part, (), self.num_position_embeddings, width, PATCHES)))

    def _attention(self) -> Block:
        part, width, heads = Component.VISION_ATTENTION_PROJ, self.hidden_size, self.num_heads
        if width % heads:
            raise InputError(f"vision_config: num_heads ({heads}) must divide hidden_size ({width}).")
        core, dim = Component.VISION_ATTENTION_CORE, width // heads
        ops = (
            Linear("qkv", part, IN, width, 3 * width, bias=True, per=PATCHES),
            AttentionCore("core", core, ("qkv",) * 3, heads, heads, dim, dim, FramePairs(), PATCHES),
            Linear("proj", part, ("core",), width, width, bias=True, per=PATCHES),
        )
        return Block("attn", ops)


class QwenVisionLanguage(Family):
    text_config: Decoder
    vision_config: QwenVision
    tie_word_embeddings: bool | None = False

    @model_validator(mode="before")
    @classmethod
    def _default_parts(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**values, **{part: {} for part in ("text_config", "vision_config") if values.get(part) is None}}

    def edited(self, edits: Mapping[str, Any]) -> Self:
        """The decoder's keys may be given at the top, so that one edit fits text and vision models alike."""
        own_keys, text_keys = self.known_keys(), self.text_config.known_keys()
        for key in edits.keys() - own_keys - text_keys:
            raise unknown("key", key, own_keys | text_keys, "Only keys that bear on the count can be set.")
        text = {key: value for key, value in edits.items() if key not in own_keys}
        nested = edits.get("text_config") or {}
        if not isinstance(nested, Mapping):
            raise InputError(f"text_config must hold keys, not {nested!r:.80}.")
        own = {key: value for key, value in edits.items() if key in own_keys}
        if "tie_word_embeddings" in nested:
            own["tie_word_embeddings"] = nested["tie_word_embeddings"]
        return super().edited(own | {"text_config": {**text, **nested}})

    def architecture(self) -> Architecture:
        # The outer config decides whether the head is tied.
        text = self.text_config.model_copy(update={"tie_word_embeddings": self.tie_word_embeddings})
        return replace(text.architecture(), vision=self.vision_config.tower())
