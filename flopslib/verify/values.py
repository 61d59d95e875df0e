"""Values for meta tensors, computed on the CPU only when asked for.

A meta tensor has a shape and no data. Yet a mask has to be read, and model code branches on positions and on the
experts that a router picked. So every storage remembers the call that filled it. Weights, and whatever a product
makes of them, stand for random numbers: asking for a value never runs a layer.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count
from typing import Any

import torch
from torch import Tensor

MOST_ELEMENTS = 2**30
MOST_ELEMENTS_KEPT = 2**18
META, CPU = torch.device("meta"), torch.device("cpu")

Memo = dict["Origin", Tensor]


class Source(IntEnum):
    """What a tensor is computed from. Of several sources the last wins."""

    CONSTANT = 0
    WEIGHT = 1
    ACTIVATION = 2


@dataclass(eq=False)
class Origin:
    """What a storage holds at one moment. Without a recipe it holds noise."""

    elements: int
    dtype: torch.dtype
    source: Source
    seed: int
    form: int
    """Equal for storages that the same calls made, from noise that may differ."""
    recipe: Callable[[Memo], Tensor] | None
    kept: Tensor | None = field(default=None, init=False)

    def blank(self) -> Tensor:
        if self.elements > MOST_ELEMENTS:
            raise MemoryError(f"it reads a tensor of {self.elements:,} elements; try a shorter sequence")
        return torch.zeros(self.elements, dtype=self.dtype, device=CPU)

    def flat(self, memo: Memo) -> Tensor:
        if self.kept is not None:
            return self.kept
        if self not in memo:
            memo[self] = self.recipe(memo) if self.recipe else self._noise()
            if self.elements <= MOST_ELEMENTS_KEPT:
                self.kept = memo[self]
        return memo[self]

    def _noise(self) -> Tensor:
        if self.source is Source.CONSTANT or not self.dtype.is_floating_point:
            return self.blank()
        return self.blank().uniform_(generator=torch.Generator().manual_seed(self.seed))


@dataclass(frozen=True)
class Value:
    """A meta tensor at one moment, as a view of its origin. Values of one form are equal."""

    origin: Origin = field(compare=False)
    form: int
    shape: tuple[int, ...]
    stride: tuple[int, ...]
    offset: int

    def within(self, flat: Tensor) -> Tensor:
        return flat.as_strided(self.shape, self.stride, self.offset)

    def compute(self, memo: Memo | None = None) -> Tensor:
        return self.within(self.origin.flat({} if memo is None else memo))


@dataclass(frozen=True)
class Call:
    """An operator, with the values that its arguments had."""

    operator: Any
    args: tuple[Any, ...]
    kwargs: tuple[tuple[str, Any], ...]

    def on_cpu(self, memo: Memo, target: Tensor | None = None) -> Any:
        args, pairs = mapped((self.args, self.kwargs), Value, lambda value: value.compute(memo))
        kwargs = {name: CPU if name == "device" else value for name, value in pairs}
        return self.operator(*(args if target is None else (target, *args[1:])), **kwargs)


def mapped(nested: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    if isinstance(nested, list | tuple):
        return tuple([mapped(item, kind, change) for item in nested])
    return change(nested) if isinstance(nested, kind) else nested


class Values:
    """The origins of one trace's tensors."""

    def __init__(self) -> None:
        self._seeds = count()
        self._forms: dict[Hashable, int] = {}

    def of(self, tensor: Tensor) -> Value:
        if not tensor.is_meta:
            return self.of(self.wrap(tensor.clone()))
        origin = getattr(tensor.untyped_storage(), "origin", None) or self.set(tensor, Source.CONSTANT)
        return Value(origin, origin.form, tuple(tensor.shape), tensor.stride(), int(tensor.storage_offset()))

    def set(
        self, tensor: Tensor, source: Source, recipe: Callable[[Memo], Tensor] | None = None, made_by: Hashable = None
    ) -> Origin:
        storage = tensor.untyped_storage()
        contents = storage.nbytes() // tensor.element_size(), tensor.dtype, source
        form = self._forms.setdefault((*contents, made_by or recipe), len(self._forms))
        origin = vars(storage)["origin"] = Origin(*contents, next(self._seeds), form, recipe)
        return origin

    def wrap(self, real: Tensor) -> Tensor:
        """A meta tensor with the value of a CPU tensor."""
        tensor = torch.empty(real.shape, dtype=real.dtype, device=META)
        self.set(tensor, Source.CONSTANT, lambda _: real.flatten().contiguous())
        return tensor

    def call(self, operator: Any, args: Any, kwargs: Any) -> Call:
        return Call(operator, *mapped((args, tuple(kwargs.items())), Tensor, self.of))

    def record(self, call: Call, outputs: list[Tensor], source: Source) -> None:
        """Remember how `outputs` were made."""
        if not call.operator._schema.is_mutable:
            for index, output in enumerate(outputs):
                self._record_output(call, index, output, source)
            return
        before: Value = call.args[0]

        def overwrite(memo: Memo) -> Tensor:
            flat = before.origin.flat(memo).clone()
            call.on_cpu(memo, before.within(flat))
            return flat

        self.set(outputs[0], source, overwrite, call)

    def _record_output(self, call: Call, index: int, output: Tensor, source: Source) -> None:
        def fill(memo: Memo) -> Tensor:
            result, flat = call.on_cpu(memo), layout.origin.blank()
            layout.within(flat).copy_(result if isinstance(result, Tensor) else result[index])
            return flat

        self.set(output, source, fill, (call, index))
        layout = self.of(output)
