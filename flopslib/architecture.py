"""The description of a model: layers of blocks of operations."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from flopslib.errors import InputError
from flopslib.ops import Component, Linear, Op
from flopslib.workload import Batch, Patches


class Block(NamedTuple):
    """A module such as `self_attn`. Its operations read `INPUT` or each other, and its result joins the stream."""

    name: str
    ops: tuple[Op, ...]

    def path(self, op: Op) -> str:
        return f"{self.name}.{op.name}" if self.name else op.name


Layer = tuple[Block, ...]


@dataclass(frozen=True)
class VisionTower:
    blocks: Layer
    merge: int
    """Each `merge` x `merge` square of patches becomes one token."""
    side: int | None = None
    """The height and width of every grid, if the resolution is fixed."""

    def tokens(self, batch: Batch) -> int:
        """How many of the batch's tokens its images make."""
        return Patches(self.merge).total(batch)

    def units(self) -> list[Layer]:
        """Each block as a layer of its own, so that repeats of it are counted once."""
        alone = {id(block): (block,) for block in self.blocks}
        return [alone[id(block)] for block in self.blocks]

    def check(self, batch: Batch) -> None:
        for grid in batch.images:
            if grid[1] % self.merge or grid[2] % self.merge:
                raise InputError(f"The patch grid {grid} needs a height and width that {self.merge} divides.")
        if (tokens := self.tokens(batch)) > batch.tokens:
            raise InputError(
                f"The images make {tokens} tokens, but the sequences hold {batch.tokens}. Lengths include image "
                "tokens, and a grid counts patches, not pixels."
            )


@dataclass(frozen=True)
class Architecture:
    embedding: Layer
    layers: tuple[Layer, ...]
    head: Layer
    vision: VisionTower | None = None
    mtp_layer: Layer | None = None
    """The layer that multi-token prediction adds, where that is not like the last one."""
    mtp_merge: Layer | None = None
    """What feeds that layer, where it is not one map of the stream and the next token's embedding."""

    @property
    def logits(self) -> Linear:
        ops = (op for block in self.head for op in block.ops)
        return next(op for op in ops if isinstance(op, Linear) and op.component is Component.HEAD)

    def distinct_blocks(self) -> Iterator[Block]:
        tower = self.vision.blocks if self.vision else ()
        layers = (tower, self.embedding, *self.layers, self.head, self.mtp_layer or ())
        return iter({id(block): block for layer in layers for block in layer}.values())
