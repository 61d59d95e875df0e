"""LoRA: which modules get an adapter, and the operations that an adapter adds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from flopslib.architecture import Architecture, Block
from flopslib.errors import unknown
from flopslib.ops import Component, Embedding, Linear, Op
from flopslib.validation import Settings, Size, split_names

ALL_LINEAR = "all-linear"
_NAME = re.compile(r"(?!.*layers\.\d)[\w.-]+")


class _Arguments(Settings):
    rank: Size
    targets: Annotated[tuple[str, ...], Field(min_length=1)]


@dataclass(frozen=True, init=False)
class LoRA:
    """Adapters of one rank on the named modules. Every other weight is frozen."""

    rank: int
    targets: tuple[str, ...]

    def __init__(self, rank: int, targets: str | Iterable[str] = ALL_LINEAR) -> None:
        given = _Arguments.read({"rank": rank, "targets": split_names(targets)}, "LoRA ")
        names = {ALL_LINEAR if name.lower() == ALL_LINEAR else name for name in given.targets}
        object.__setattr__(self, "rank", given.rank)
        object.__setattr__(self, "targets", tuple(sorted(names)))

    def check(self, architecture: Architecture) -> None:
        """Refuse a target that names no module: a misspelt one would lower the count unnoticed."""
        names = {name for block in architecture.distinct_blocks() for op in block.ops for name in _names(block, op)}
        for target in self.targets:
            if target not in names:
                hint = "Routed experts are adapted as 'experts'." if "experts" in names else ""
                if not _NAME.fullmatch(target):
                    hint = "A target is no pattern, and holds for every layer. Leave out layers or a tower with frozen."
                raise unknown("LoRA target", target, (name for name in names if "." not in name), hint)

    def adapter(self, block: Block, op: Op) -> tuple[Op, ...]:
        """The two factors that run beside `op`, or nothing if it is no target."""
        if _names(block, op).isdisjoint(self.targets):
            return ()
        a, b, part = f"{op.name}.lora_A", f"{op.name}.lora_B", Component.LORA
        if isinstance(op, Embedding):
            up = Linear(b, part, (a,), self.rank, op.width, per=op.per)
            return replace(op, name=a, component=part, width=self.rank), up
        assert isinstance(op, Linear)
        factor = replace(op, component=part, bias=False, tied=False)
        return replace(factor, name=a, outputs=self.rank), replace(factor, name=b, reads=(a,), inputs=self.rank)


def _names(block: Block, op: Op) -> set[str]:
    """The targets that select `op`: as in peft, any tail of its module path."""
    if not isinstance(op, Linear | Embedding):
        return set()
    parts = block.path(op).split(".")
    tails = {".".join(parts[start:]) for start in range(len(parts))}
    if op.component is Component.ROUTED_EXPERTS:
        # These weights are parameters of the one `experts` module, so a bare `down_proj` does not reach them.
        return (tails - {parts[-1]}) | {tail.rpartition(".")[0] for tail in tails if "." in tail}
    return tails | {ALL_LINEAR} if isinstance(op, Linear) and op.in_all_linear else tails
