"""Gemma 4, with its vision tower and the weights of its audio tower."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Architecture, Block, Layer
from flopslib.blocks.wiring import renamed
from flopslib.families.gemma4 import Gemma4Text
from flopslib.families.keys import ConfigPart, Depth
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.gemma3 import with_masks
from flopslib.families.vision.grids import CausalAndImagePairs, Never
from flopslib.families.vision.parts import FRAME_PAIRS, RMS_NORM, Tower
from flopslib.ops import Component, Linear, Scale
from flopslib.validation import Size
from flopslib.workload import CausalPairs, Patches

_NORMS = ("input", "post_attention", "pre_feedforward", "post_feedforward")


def _clippable(block: Block) -> Block:
    """Each projection is wrapped, so the name that LoRA has to use ends in `.linear`."""
    names = {op.name: f"{op.name}.linear" for op in block.ops if isinstance(op, Linear)}
    return parts.on_patches(renamed(block, **names))


class Gemma4Vision(ConfigPart):
    hidden_size: Size = 768
    intermediate_size: Size = 3072
    num_hidden_layers: Depth = 16
    num_attention_heads: Size = 12
    num_key_value_heads: Size = 12
    head_dim: Size = 64
    patch_size: Size = 16
    pooling_kernel_size: Size = 3
    position_embedding_size: Size = 10240

    def stack(self, outputs: int) -> Layer:
        width, heads = self.hidden_size, (self.num_attention_heads, self.num_key_value_heads, self.head_dim)
        positions = parts.positions("position_embedding_table", 2 * self.position_embedding_size, width)
        pixels = 3 * self.patch_size**2
        embedding = parts.patch_embedding("input_proj", pixels, width, positions, bias=False, is_linear=True)
        attention = _clippable(blocks.attention(width, *heads, pairs=FRAME_PAIRS, qk_norm=True))
        mlp = _clippable(blocks.mlp(width, self.intermediate_size))
        norms = [parts.norm(f"{name}_layernorm", width, RMS_NORM) for name in _NORMS]
        layers = (norms[0], attention, norms[1], norms[2], mlp, norms[3]) * self.num_hidden_layers
        matrix = parts.projection("embedding_projection", width, outputs, Patches(self.pooling_kernel_size), bias=False)
        return embedding, *layers, Block("embed_vision", (matrix,))


class Gemma4Audio(ConfigPart):
    """A batch holds no sound, so this tower has parameters and never runs."""

    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"subsampling_conv_channels": ([12, 5], [9, 7])}

    hidden_size: Size = 1024
    num_hidden_layers: Depth = 12
    num_attention_heads: Size = 8
    subsampling_conv_channels: tuple[Size, Size] = (128, 32)
    conv_kernel_size: Size = 5
    output_proj_dims: Size = 1536

    def stack(self, outputs: int) -> Layer:
        width, dim = self.hidden_size, self.hidden_size // self.num_attention_heads
        keys, (first, second) = dim * self.num_attention_heads, self.subsampling_conv_channels
        shapes = {
            **{f"self_attn.{name}_proj.linear": (width, keys) for name in "qkv"},
            "self_attn.post.linear": (width, width),
            "self_attn.relative_k_proj": (width, keys),
            **{f"feed_forward{number}.ffw_layer_1.linear": (width, 4 * width) for number in "12"},
            **{f"feed_forward{number}.ffw_layer_2.linear": (4 * width, width) for number in "12"},
            "lconv1d.linear_start.linear": (width, 2 * width),
            "lconv1d.linear_end.linear": (width, width),
        }
        # Nine norms, a depthwise convolution and a scale for the queries.
        layer = idle(shapes, (9 + self.conv_kernel_size) * width + dim)
        ends = {
            "input_proj_linear": (first // 4 * second, width),
            "output_proj": (width, self.output_proj_dims),
            "embed_audio.embedding_projection": (self.output_proj_dims, outputs),
        }
        # Two 3 x 3 convolutions with their norms, and the bias of `output_proj`.
        rest = (9 + 1) * first + (9 * first + 1) * second + self.output_proj_dims
        return *(layer,) * self.num_hidden_layers, idle(ends, rest)


def idle(shapes: dict[str, tuple[int, int]], other_weights: int) -> Block:
    part, never = Component.AUDIO, Never()
    linear = (Linear(name, part, (), *shape, per=never, detached=True) for name, shape in shapes.items())
    return Block("", (*linear, Scale("audio_weights", part, (), other_weights, 0, never, detached=True)))


class Gemma4(VisionLanguage):
    text_config: Gemma4Text
    vision_config: Gemma4Vision | None = None
    audio_config: Gemma4Audio | None = None
    tie_word_embeddings: bool | None = True

    def tower(self) -> Tower | None:
        width, vision = self.text_config.hidden_size, self.vision_config
        audio = self.audio_config.stack(width) if self.audio_config else ()
        if vision:
            return Tower(audio + vision.stack(width), vision.pooling_kernel_size)
        return Tower(audio, 1, flaw="it has no vision_config") if audio else None

    def image_mask(self, window: int | None, merge: int) -> CausalPairs:
        return CausalAndImagePairs(window, merge) if window else CausalPairs()

    def architecture(self) -> Architecture:
        both_ways = self.text_config.use_bidirectional_attention == "vision"
        return with_masks(super().architecture(), self.image_mask) if both_ways else super().architecture()
