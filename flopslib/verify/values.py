"""Values for meta tensors, computed on the CPU only when asked for.

A meta tensor has a shape and no data. Yet a mask has to be read, and model code branches on positions and on the
experts that a router picked. So every storage remembers the call that filled it. Weights, and whatever a product
makes of them, stand for random numbers: asking for a value never runs a layer.
"""

from collections.abc import Callable
from enum import IntEnum
from itertools import count
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

MOST_ELEMENTS = 2**29
MOST_ELEMENTS_KEPT = 2**20
META, CPU = torch.device("meta"), torch.device("cpu")

Memo = dict["Origin", Tensor]


class Source(IntEnum):
    """What a tensor is computed from. Of several sources the last wins."""

    CONSTANT = 0
    WEIGHT = 1
    ACTIVATION = 2


class Origin:
    """What a storage holds at one moment. Without a recipe it holds noise."""

    def __init__(self, like: Tensor, source: Source, recipe: Callable[[Memo], Tensor] | None, seed: int) -> None:
        self.elements, self.dtype = like.untyped_storage().nbytes() // like.element_size(), like.dtype
        self.source, self.recipe, self.seed = source, recipe, seed
        self.kept: Tensor | None = None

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


class Value(NamedTuple):
    """A meta tensor at one moment, as a view of its origin."""

    origin: Origin
    shape: tuple[int, ...]
    stride: tuple[int, ...]
    offset: int

    def within(self, flat: Tensor) -> Tensor:
        return flat.as_strided(self.shape, self.stride, self.offset)

    def compute(self, memo: Memo | None = None) -> Tensor:
        return self.within(self.origin.flat({} if memo is None else memo))


class _Held:
    """A `Value` among a call's arguments, where a tuple would be taken apart."""

    def __init__(self, value: Value) -> None:
        self.value = value


class Values:
    """The origins of one trace's tensors."""

    def __init__(self) -> None:
        self._seeds = count()

    def of(self, tensor: Tensor) -> Value:
        if not tensor.is_meta:
            return self.of(self.wrap(tensor.clone()))
        origin = getattr(tensor.untyped_storage(), "origin", None) or self.set(tensor, Source.CONSTANT)
        return Value(origin, tuple(tensor.shape), tensor.stride(), int(tensor.storage_offset()))

    def set(self, tensor: Tensor, source: Source, recipe: Callable[[Memo], Tensor] | None = None) -> Origin:
        origin = Origin(tensor, source, recipe, next(self._seeds))
        vars(tensor.untyped_storage())["origin"] = origin
        return origin

    def wrap(self, real: Tensor) -> Tensor:
        """A meta tensor with the value of a CPU tensor."""
        tensor = torch.empty(real.shape, dtype=real.dtype, device=META)
        self.set(tensor, Source.CONSTANT, lambda _: real.flatten().contiguous())
        return tensor

    def defer(self, operator: Any, args: Any, kwargs: Any) -> Callable[[Memo], Any]:
        """The same call on the CPU, with the values that its arguments have now."""
        held = tree_map_only(Tensor, lambda tensor: _Held(self.of(tensor)), (args, kwargs))

        def call(memo: Memo, target: Tensor | None = None) -> Any:
            real_args, real_kwargs = tree_map_only(_Held, lambda item: item.value.compute(memo), held)
            if target is not None:
                real_args = (target, *real_args[1:])
            return operator(*real_args, **real_kwargs | ({"device": CPU} if "device" in real_kwargs else {}))

        return call

    def record(self, operator: Any, args: Any, kwargs: Any, outputs: list[Tensor], source: Source) -> None:
        """Remember how `operator` made `outputs`."""
        call: Callable[..., Any] = self.defer(operator, args, kwargs)
        if operator._schema.is_mutable:
            before = self.of(args[0])

            def overwrite(memo: Memo) -> Tensor:
                flat = before.origin.flat(memo).clone()
                call(memo, before.within(flat))
                return flat

            self.set(args[0], source, overwrite)
            return

        def record_output(index: int, output: Tensor) -> None:
            def fill(memo: Memo) -> Tensor:
                flat = layout.origin.blank()
                layout.within(flat).copy_(tree_leaves(call(memo))[index])
                return flat

            self.set(output, source, fill)
            layout = self.of(output)

        for index, output in enumerate(outputs):
            record_output(index, output)
