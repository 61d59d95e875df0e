"""Watch every operator of a forward and backward pass, and note each product with where it ran and what it is."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from flopslib.verify.products import FACTORS, multiply_adds
from flopslib.verify.shapes import Shapes, is_view
from flopslib.verify.values import CPU, Source, Value, Values

MASKED_BELOW = -1e8
"""A mask adds minus infinity or nearly; a position bias stays far above this."""
_MIXING = {"embedding", "_embedding_bag", "sum", "mean"}
_SHAPE_ONLY = {"zeros_like", "ones_like", "full_like", "empty_like", "new_zeros", "new_ones", "new_full", "new_empty"}
_READS_DATA = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class Kind(StrEnum):
    WEIGHTS = "weights"
    ATTENTION = "attention_core"
    RECURRENCE = "recurrence"
    INDEXER = "indexer_core"


@dataclass
class Work:
    """A product and its gradients, in multiply-adds as they ran. The model needs `share` of them."""

    module: str
    kind: Kind = Kind.WEIGHTS
    share: Fraction = Fraction(1)
    forward: int = 0
    backward: int = 0
    masks: list[tuple[Value, bool | None]] = field(default_factory=list)
    """What was laid over its result: a bias (None), or booleans and the value that admits."""

    @property
    def forward_flops(self) -> int:
        return round(2 * self.share * self.forward)

    @property
    def train_flops(self) -> int:
        return round(2 * self.share * (self.forward + self.backward))


class Tracer(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.values = Values()
        self.works: list[Work] = []
        self._modules: list[tuple[str, nn.Module]] = []
        self._by_node: dict[int, Work | None] = {}
        self._shapes = Shapes()
        self._admitted = cache(_admitted)

    @property
    def module(self) -> str:
        return self._modules[-1][0] if self._modules else ""

    @contextmanager
    def following(self, model: nn.Module) -> Iterator[None]:
        """Keep track of which of the model's modules is running."""

        def leave(*_: Any) -> None:
            self._modules.pop()

        for parameter in model.parameters():
            self.values.set(parameter, Source.WEIGHT)
        with ExitStack() as hooks:
            for entry in model.named_modules():
                enter = partial(lambda entry, *_: self._modules.append(entry), entry)
                hooks.enter_context(entry[1].register_forward_pre_hook(enter))
                hooks.enter_context(entry[1].register_forward_hook(leave))
            yield

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = func.overloadpacket.__name__, kwargs or {}
        inputs = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        on_meta = any(tensor.is_meta for tensor in inputs)
        if name == "index":
            args = (args[0], [part for index in args[1] for part in self._as_positions(index)])
        elif on_meta and name == "_to_copy" and kwargs.get("device") == CPU:
            return self.values.call(func, args, kwargs).on_cpu({})
        elif on_meta and not _READS_DATA.isdisjoint(func.tags):
            return tree_map_only(Tensor, self.values.wrap, self.values.call(func, args, kwargs).on_cpu({}))
        result = self._shapes.run(func, args, kwargs)
        macs = multiply_adds(name, args, result)

        if (node := torch._C._current_autograd_node()) is not None:
            if macs and (work := self._by_node[node._sequence_nr()]):
                work.backward += macs
            return result
        work = None if macs is None else self._add_product(name, args, result, macs)
        # Autograd has just numbered this operator's node, if it made one.
        self._by_node.setdefault(torch.autograd._get_sequence_nr() - 1, work)
        outputs = [leaf for leaf in tree_leaves(result) if isinstance(leaf, Tensor) and leaf.is_meta]
        if work is None and outputs and not is_view(func):
            source = Source.CONSTANT if name in _SHAPE_ONLY else max(map(self._source, inputs), default=Source.CONSTANT)
            if source and outputs[0].is_floating_point() and (name in _MIXING or macs is not None):
                self.values.set(outputs[0], Source.ACTIVATION)
            else:
                self.values.record(self.values.call(func, args, kwargs), outputs, source)
            self._follow_scores(name, args, inputs, outputs[0])
        return result

    def _source(self, tensor: Tensor) -> Source:
        return self.values.of(tensor).origin.source

    def _as_positions(self, index: Tensor | None) -> list[Tensor | None]:
        if index is None or index.dtype != torch.bool:
            return [index]
        return [self.values.wrap(axis) for axis in self.values.of(index).compute().nonzero().unbind(1)]

    def _add_product(self, name: str, args: Any, result: Tensor, macs: int) -> Work | None:
        left, right = args[FACTORS[name] :][:2]
        sources = self._source(left), self._source(right)
        if Source.CONSTANT in sources:
            return None  # A rotary table, or a lookup or an average written as a product.
        self.values.set(result, Source.ACTIVATION)
        work, scores = Work(self.module), _scores(left)
        if scores and scores.kind is Kind.ATTENTION and sources[1] is Source.ACTIVATION:
            work.kind, work.share = scores.kind, scores.share
        elif sources == (Source.ACTIVATION, Source.ACTIVATION):
            if any("Indexer" in type(module).__name__ for _, module in self._modules):
                # Its later products weigh the same scores, so the same masks apply.
                work.kind, work.masks = Kind.INDEXER, (_scores(right) or scores or work).masks
            _mark_scores(result, work)
        elif name == "bmm" and len(right) == getattr(self._modules[-1][1], "num_experts", None):
            # Every expert runs on every token here, and the router's zeros discard all but the top k.
            work.share = Fraction(getattr(self._modules[-2][1], "top_k", len(right)), len(right))
        work.forward = macs
        self.works.append(work)
        return work

    def _follow_scores(self, name: str, args: Any, inputs: list[Tensor], output: Tensor) -> None:
        """A product of two activations is attention if a softmax follows. Masks come before that, or a top-k."""
        if name in _SHAPE_ONLY or not (work := next(filter(None, map(_scores, inputs)), None)):
            return
        if work.kind is Kind.INDEXER and name in ("topk", "sort"):
            for product in self.works:
                if product.masks is work.masks:
                    product.share = self._admitted(tuple(work.masks))
            return
        if output.is_floating_point():
            _mark_scores(output, work)
        if work.kind is Kind.ATTENTION:
            return
        if name in ("add", "add_"):
            work.masks += [(self.values.of(tensor), None) for tensor in inputs if not _scores(tensor)]
        elif name in ("masked_fill", "masked_fill_") and not isinstance(args[2], Tensor) and args[2] < MASKED_BELOW:
            work.masks.append((self.values.of(args[1]), False))
        elif name == "where":
            work.masks.append((self.values.of(args[0]), bool(_scores(args[1]))))
        elif name == "_softmax":
            work.kind, work.share = Kind.ATTENTION, self._admitted(tuple(work.masks))


def _admitted(masks: tuple[tuple[Value, bool | None], ...]) -> Fraction:
    """The share of query-key pairs that all masks admit."""
    tests = [mask.compute() > MASKED_BELOW if admits is None else mask.compute() == admits for mask, admits in masks]
    both = reduce(torch.logical_and, tests, torch.ones((), dtype=torch.bool, device=CPU))
    return Fraction(int(both.count_nonzero()), both.numel())


def _scores(tensor: Tensor) -> Work | None:
    return getattr(tensor.untyped_storage(), "scores", None)


def _mark_scores(tensor: Tensor, work: Work) -> None:
    vars(tensor.untyped_storage())["scores"] = work
