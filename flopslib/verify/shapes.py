"""Run operators on meta tensors. torch works their shapes out in Python, slowly, and layers repeat the same calls."""

from typing import Any

import torch
from torch import Tensor

from flopslib.verify.values import META


def is_view(operator: Any) -> bool:
    if operator._schema.is_mutable:
        return torch.Tag.inplace_view in operator.tags
    return operator.is_view or operator is torch.ops.aten._unsafe_view.default


class Shapes:
    def __init__(self) -> None:
        self._layouts: dict[Any, tuple[torch.Size, tuple[int, ...], torch.dtype]] = {}

    def run(self, operator: Any, args: Any, kwargs: Any) -> Any:
        if operator._schema.is_mutable or is_view(operator):
            return operator(*args, **kwargs)
        key = operator, _signature(args), _signature(list(kwargs.items()))
        if layout := self._layouts.get(key):
            return torch.empty_strided(*layout[:2], dtype=layout[2], device=META)
        result = operator(*args, **kwargs)
        if isinstance(result, Tensor) and result.is_meta:
            self._layouts[key] = result.shape, result.stride(), result.dtype
        return result


def _signature(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.shape, value.stride(), value.dtype, value.is_meta
    return tuple(map(_signature, value)) if isinstance(value, list | tuple) else (type(value), value)
