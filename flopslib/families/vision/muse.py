"""Muse Glimmer, and Muse Spark with the weights of its audio tower."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from flopslib.architecture import Block, Layer
from flopslib.errors import InputError, unknown
from flopslib.families.base import FULL
from flopslib.families.keys import ConfigPart, Depth, Ratio
from flopslib.families.muse import MuseGlimmerText, MuseSparkText
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.grids import Never, WindowPairs
from flopslib.families.vision.parts import FRAME_PAIRS, LAYER_NORM, Tower
from flopslib.ops import Component, Linear, Op, Scale
from flopslib.validation import Size
from flopslib.workload import Patches

WINDOW = "window_attention"


class MuseVision(ConfigPart):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "hidden_size": (72,),
        "merge_size": (2,),
        "pos_emb_height": (3, 5),
        "num_hidden_layers": (3, 5),
    }

    hidden_size: Size = 1536
    num_hidden_layers: Depth = 50
    layer_types: tuple[str, ...] | None = None
    num_attention_heads: Size = 16
    intermediate_size: Size = 8960
    patch_size: Size = 14
    patch_temporal: Size = 2
    merge_size: Size = 2
    pos_emb_height: Size = 32
    """Also the side of a window, in patches."""
    pos_emb_width: Size = 32

    def layer(self, kind: str) -> Layer:
        width, masks = self.hidden_size, {FULL: FRAME_PAIRS, WINDOW: WindowPairs(self.pos_emb_height)}
        if kind not in masks:
            raise unknown("entry of vision_config.layer_types", kind, masks)
        first, second = (parts.norm(name, width, LAYER_NORM) for name in ("norm1", "norm2"))
        attention = parts.attention(width, self.num_attention_heads, pairs=masks[kind], fused=None)
        return first, attention, second, parts.mlp(width, self.intermediate_size)

    def stack(self) -> Layer:
        width, depth, pixels = self.hidden_size, self.num_hidden_layers, self.patch_temporal * 3 * self.patch_size**2
        kinds = self.layer_types or [
            WINDOW if number % 4 and number < depth else FULL for number in range(1, depth + 1)
        ]
        if len(kinds) != depth:
            raise InputError(f"vision_config: layer_types lists {len(kinds)} layers, but num_hidden_layers is {depth}.")
        table = parts.positions("position_embedding_table", self.pos_emb_height * self.pos_emb_width, width)
        embedding = parts.patch_embedding("patch_embedding", pixels, width, table, bias=False, is_linear=True)
        before, after = (parts.norm(name, width, LAYER_NORM) for name in ("ln_pre", "ln_post"))
        layers = (block for kind in kinds for block in self.layer(kind))
        return embedding._replace(name="patch_embedder"), before, *layers, after


class MuseGlimmer(VisionLanguage):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"out_hidden_size": (288,)}

    text_config: MuseGlimmerText
    vision_config: MuseVision
    out_hidden_size: Size = 6144
    projector_hidden_size: Size = 4096

    def audio(self) -> Layer:
        return ()

    def tower(self) -> Tower:
        inner, merge = self.projector_hidden_size, self.vision_config.merge_size
        adapter = parts.chain(
            parts.projection("vision_adapter.fc1", self.out_hidden_size, inner, Patches(merge), bias=False),
            parts.projection("vision_adapter.fc2", inner, inner, Patches(merge), bias=False),
            parts.projection("vision_projection", inner, self.text_config.hidden_size, Patches(merge), bias=False),
        )
        fits = self.out_hidden_size == self.vision_config.hidden_size * merge**2
        flaw = None if fits else "out_hidden_size is not the width of a merged patch"
        return Tower((*self.audio(), *self.vision_config.stack(), Block("", adapter)), merge, flaw=flaw)


class MuseAudio(ConfigPart):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "hidden_sizes": ([5, 7, 9, 11],),
        "depths": ([1, 2, 1, 3],),
        "mlp_ratio": (1.5, 4.0),
    }

    patch_sizes: Annotated[tuple[Size, ...], Field(min_length=1, max_length=100)] = (16, 6, 5, 4)
    hidden_sizes: tuple[Size, ...] = (256, 512, 1024, 2048)
    depths: tuple[Annotated[Size, Field(le=100)], ...] = (2, 2, 2, 2)
    mlp_ratio: Ratio = 4.0
    conv_kernel_size: Size = 7

    def stack(self, outputs: int) -> Layer:
        if not len(self.patch_sizes) == len(self.hidden_sizes) == len(self.depths):
            raise InputError("audio_config: patch_sizes, hidden_sizes and depths must be equally long.")
        part, never, ops, channels, others = Component.AUDIO, Never(), list[Op](), 1, outputs

        def linear(name: str, inputs: int, outputs: int) -> None:
            ops.append(Linear(name, part, (), inputs, outputs, bias=True, per=never, detached=True))

        for patch, width, depth in zip(self.patch_sizes, self.hidden_sizes, self.depths, strict=True):
            linear("patch_embedder.proj", channels * patch, width)
            for _ in range(depth):
                linear("mlp.fc1", width, int(width * self.mlp_ratio))
                linear("mlp.fc2", int(width * self.mlp_ratio), width)
            # A norm, then in each block a depthwise convolution with its bias, and a norm.
            channels, others = width, others + width + depth * width * (self.conv_kernel_size + 2)
        linear("proj", channels, outputs)
        return (Block("audio_tower", (*ops, Scale("weights", part, (), others + channels, 0, never, detached=True))),)


class MuseSpark(MuseGlimmer):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"audio_config.out_hidden_size": (120,)}

    text_config: MuseSparkText  # type: ignore[assignment]
    audio_config: MuseAudio

    def is_tied(self) -> bool:
        return False

    def audio(self) -> Layer:
        return self.audio_config.stack(self.text_config.hidden_size)
