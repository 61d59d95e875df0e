"""What towers are made of: a decoder's blocks, run on patches."""

from dataclasses import dataclass, replace
from itertools import pairwise

from flopslib import blocks
from flopslib.architecture import Block, VisionTower
from flopslib.blocks import IN, MlpForm, reused
from flopslib.errors import InputError
from flopslib.families.vision.grids import PooledPatches
from flopslib.ops import AttentionCore, Component, Embedding, Linear, Op, Scale
from flopslib.workload import Batch, FramePairs, Patches, Statistic

PATCHES, FRAME_PAIRS = Patches(), FramePairs()
FC = MlpForm(("fc1",), "fc2")
LAYER_NORM, RMS_NORM = 2, 1
"""A norm's weights for each channel."""

_IN_TOWER = {
    Component.NORM: Component.VISION_NORM,
    Component.ATTENTION_PROJ: Component.VISION_ATTENTION_PROJ,
    Component.ATTENTION_CORE: Component.VISION_ATTENTION_CORE,
    Component.MLP: Component.VISION_MLP,
}


@dataclass(frozen=True)
class Tower(VisionTower):
    pooled_frames: int | None = None
    """If a clip's frames are averaged into one, the most that it may have."""
    flaw: str | None = None
    """Why the tower, as configured, takes no images at all."""

    def tokens(self, batch: Batch) -> int:
        return (PooledPatches if self.pooled_frames else Patches)(self.merge).total(batch)

    def check(self, batch: Batch) -> None:
        if self.flaw:
            raise InputError(f"It cannot take images: {self.flaw}.")
        for grid in batch.images:
            if self.side and grid[1:] != (self.side, self.side):
                raise InputError(
                    f"Its tower takes one resolution only, so a patch grid is (t, {self.side}, {self.side}) for t "
                    f"images, tiles or frames, and not {grid}."
                )
            if self.pooled_frames and grid[0] > self.pooled_frames:
                raise InputError(f"A clip has at most {self.pooled_frames} frames, so give {grid} as several grids.")
        super().check(batch)


def on_patches(block: Block, per: Statistic = PATCHES) -> Block:
    def moved(op: Op) -> Op:
        assert isinstance(op, Linear | Scale | AttentionCore)
        return replace(op, component=_IN_TOWER[op.component], per=per)

    return Block(block.name, tuple(map(moved, block.ops)))


@reused
def norm(name: str, width: int, kind: int, per: Statistic = PATCHES) -> Block:
    return Block("", (Scale(name, Component.VISION_NORM, IN, kind * width, width, per),))


@reused
def attention(
    width: int,
    heads: int,
    *,
    pairs: Statistic = FRAME_PAIRS,
    per: Statistic = PATCHES,
    kv_heads: int | None = None,
    qkv_bias: bool = True,
    out_bias: bool = True,
    qk_norm: bool = False,
    fused: str | None = "qkv",
    out: str = "proj",
    name: str = "attn",
) -> Block:
    if width % heads:
        raise InputError(f"vision_config: the number of heads ({heads}) must divide the width ({width}).")
    shape = width, heads, kv_heads or heads, width // heads
    block = blocks.attention(
        *shape, pairs=pairs, qkv_bias=qkv_bias, out_bias=out_bias, qk_norm=qk_norm, fused=fused, out=out, name=name
    )
    return on_patches(block, per)


@reused
def mlp(
    width: int, inner: int, form: MlpForm = FC, *, bias: bool = True, per: Statistic = PATCHES, name: str = "mlp"
) -> Block:
    return on_patches(blocks.mlp(width, inner, bias=bias, form=form, name=name), per)


def patch_embedding(name: str, pixels: int, width: int, *others: Op, bias: bool, is_linear: bool = False) -> Block:
    """A convolution whose stride is its kernel is a linear map of each patch. `others` add positions."""
    part = Component.VISION_EMBEDDING
    return Block("", (Linear(name, part, IN, pixels, width, bias, in_all_linear=is_linear, per=PATCHES), *others))


def positions(name: str, entries: int, width: int) -> Op:
    return Embedding(name, Component.VISION_EMBEDDING, (), entries, width, PATCHES)


def projection(name: str, inputs: int, outputs: int, per: Statistic, bias: bool = True) -> Linear:
    return Linear(name, Component.VISION_MERGER, IN, inputs, outputs, bias, per=per)


def projector_norm(name: str, width: int, kind: int, per: Statistic = PATCHES) -> Scale:
    return Scale(name, Component.VISION_MERGER, IN, kind * width, width, per)


def chain(*ops: Op) -> tuple[Op, ...]:
    """Operations of which each reads the one before it."""
    return ops[0], *(replace(op, reads=(before.name,)) for before, op in pairwise(ops))
