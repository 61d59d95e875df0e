"""Qwen2-VL and Qwen2.5-VL."""

from collections.abc import Mapping
from typing import Any, ClassVar

from flopslib.architecture import Block, Layer
from flopslib.blocks import GATED
from flopslib.errors import InputError
from flopslib.families.keys import ConfigPart, Depth, Offset, aliased
from flopslib.families.qwen import Qwen2
from flopslib.families.vision import parts
from flopslib.families.vision.base import TIED, VisionLanguage
from flopslib.families.vision.grids import WindowPairs
from flopslib.families.vision.parts import FRAME_PAIRS, LAYER_NORM, RMS_NORM, Tower
from flopslib.ops import Op
from flopslib.validation import Size
from flopslib.workload import Patches, Statistic


class QwenTower(ConfigPart):
    """The keys that Qwen's towers share with those modelled on them."""

    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"hidden_size": (72, 168), "out_hidden_size": (120,)}

    depth: Depth = aliased(32, "num_hidden_layers", "depth")
    hidden_size: Size = 3584
    num_heads: Size = aliased(16, "num_attention_heads", "num_heads")
    in_channels: Size = 3
    patch_size: Size = 14
    temporal_patch_size: Size = 2
    spatial_merge_size: Size = 2

    def tower(self) -> Tower:
        raise NotImplementedError

    def embedding(self, width: int, *others: Op, bias: bool) -> Block:
        pixels = self.in_channels * self.temporal_patch_size * self.patch_size**2
        return parts.patch_embedding("patch_embed.proj", pixels, width, *others, bias=bias)

    def layer(self, width: int, norm: int, attention: Block, mlp: Block) -> Layer:
        return parts.norm("norm1", width, norm), attention, parts.norm("norm2", width, norm), mlp

    def merger(self, width: int, norm: int, outputs: int) -> Block:
        joined, per = width * self.spatial_merge_size**2, Patches(self.spatial_merge_size)
        first, second = parts.projection("mlp.0", joined, joined, per), parts.projection("mlp.2", joined, outputs, per)
        return Block("merger", parts.chain(parts.projector_norm("ln_q", width, norm), first, second))


class Qwen2Vision(QwenTower):
    """Here `embed_dim` is the tower's width, and `hidden_size` the decoder's."""

    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"embed_dim": (72, 168), "hidden_size": (120,)}

    embed_dim: Size = 1280
    mlp_ratio: Size = 4

    def tower(self) -> Tower:
        width = self.embed_dim
        attention, mlp = parts.attention(width, self.num_heads), parts.mlp(width, width * self.mlp_ratio)
        layers = self.layer(width, LAYER_NORM, attention, mlp) * self.depth
        merger = self.merger(width, LAYER_NORM, self.hidden_size)
        return Tower((self.embedding(width, bias=False), *layers, merger), self.spatial_merge_size)


class Qwen25Vision(QwenTower):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"fullatt_block_indexes": ([], [1], [0, 2, 9])}

    intermediate_size: Size = 3420
    out_hidden_size: Size = 3584
    window_size: Size = 112
    """In pixels."""
    fullatt_block_indexes: frozenset[int] = frozenset({7, 15, 23, 31})

    def attention(self, pairs: Statistic) -> Block:
        return parts.attention(self.hidden_size, self.num_heads, pairs=pairs)

    def tower(self) -> Tower:
        width, merge = self.hidden_size, self.spatial_merge_size
        if not (side := self.window_size // merge // self.patch_size * merge):
            raise InputError(f"vision_config: window_size ({self.window_size}) is smaller than one merged patch.")
        mlp = parts.mlp(width, self.intermediate_size, GATED)
        windowed, full = (self.layer(width, RMS_NORM, self.attention(p), mlp) for p in (WindowPairs(side), FRAME_PAIRS))
        layers = (full if index in self.fullatt_block_indexes else windowed for index in range(self.depth))
        stack = (block for layer in layers for block in layer)
        merger = self.merger(width, RMS_NORM, self.out_hidden_size)
        return Tower((self.embedding(width, bias=False), *stack, merger), merge)


class WithQwenTower(VisionLanguage):
    vision_config: QwenTower

    def tower(self) -> Tower:
        return self.vision_config.tower()


class Qwen2VlText(Qwen2):
    head_dim: ClassVar[None] = None  # type: ignore[misc]

    vocab_size: Size = 152064
    hidden_size: Size = 8192
    num_hidden_layers: Depth = 80
    num_attention_heads: Size = 64
    num_key_value_heads: Size | None = 8
    intermediate_size: Size = 29568
    use_sliding_window: bool | None = False  # type: ignore[assignment]
    max_window_layers: Offset = 80


class Qwen2Vl(WithQwenTower):
    tied_by = "either"

    text_config: Qwen2VlText
    vision_config: Qwen2Vision

    @classmethod
    def absent(cls, part: str, outer: Mapping[str, Any]) -> Mapping[str, Any]:
        # The published configs have the decoder's keys at the top.
        return {key: value for key, value in outer.items() if key != TIED} if part == "text_config" else {}


class Qwen25Vl(Qwen2Vl):
    vision_config: Qwen25Vision  # type: ignore[assignment]
