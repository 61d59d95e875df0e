"""Which weights a recipe freezes."""

import re
from collections.abc import Iterable

from flopslib.architecture import Architecture, Block
from flopslib.errors import InputError, unknown
from flopslib.ops import Component, Linear, Op

_VISION = frozenset(part for part in Component if part.startswith("vision_"))
_WITHOUT_WEIGHTS = re.compile("lora|own_count|mtp_.*|.*_core|.*_chunk")
PARTS: dict[str, frozenset[Component]] = {
    **{part.value: frozenset({part}) for part in Component if not _WITHOUT_WEIGHTS.fullmatch(part)},
    "vision": _VISION,
    "vision_encoder": _VISION - {Component.VISION_MERGER},
    "language": frozenset(Component) - _VISION - {Component.AUDIO},
    "attention": frozenset({Component.ATTENTION_PROJ, Component.ATTENTION_CORE}),
    "experts": frozenset({Component.ROUTED_EXPERTS}),
}
"""Names that hold for every model, so that one list serves a grid of models with and without these parts."""
_LAYERS = re.compile(r"layers\.(\d{1,9})(?:-(\d{1,9}))?")


class Frozen:
    """Names resolved against a model: parts, decoder layers such as `layers.0-15`, and modules."""

    def __init__(self, names: Iterable[str], architecture: Architecture) -> None:
        self.layers: set[int] = set()
        self._components: set[Component] = set()
        self._modules: set[str] = set()
        self._tied: set[str] = set()
        for name in names:
            if span := _LAYERS.fullmatch(name):
                self.layers.update(_indices(span, len(architecture.layers)))
            elif name in PARTS:
                self._components |= PARTS[name]
            else:
                self._modules.add(name)
        if self._components or self._modules:
            self._resolve([(block, op) for block in architecture.distinct_blocks() for op in block.ops], architecture)

    def holds(self, block: Block, op: Op) -> bool:
        if op.component in self._components or (self._tied and block.path(op) in self._tied):
            return True
        return bool(self._modules and self._modules & _modules(block, op))

    def _resolve(self, ops: list[tuple[Block, Op]], architecture: Architecture) -> None:
        known = {name for block, op in ops if op.weights_read or op.parameters for name in _modules(block, op)}
        for name in sorted(self._modules - known):
            hint = "Name the tower as vision, the decoder as language, and its layers as layers.0-15."
            raise unknown("part to freeze", name, [*PARTS, *known], hint)
        # A tied head and its embedding are one weight.
        tied: list[tuple[Block, Op]] = [(block, op) for block, op in ops if isinstance(op, Linear) and op.tied]
        tied += [(block, block.ops[0]) for block in architecture.embedding[:1] if tied]
        if any(self.holds(*use) for use in tied):
            self._tied = {block.path(op) for block, op in tied}


def _indices(span: re.Match[str], depth: int) -> range:
    first, last = int(span[1]), int(span[2] or span[1])
    if not first <= last < depth:
        raise InputError(f"Cannot freeze {span[0]}: the layers are 0-{depth - 1}.")
    return range(first, last + 1)


def _modules(block: Block, op: Op) -> set[str]:
    """The modules that hold `op`: every run of its path, such as `mlp`, `mlp.experts` and `experts.down_proj`."""
    parts = block.path(op).split(".")
    return {".".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
