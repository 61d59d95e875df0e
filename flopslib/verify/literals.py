"""Python data that goes straight to the meta device passes no operator, and would lose its values unseen."""

from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from flopslib.verify.values import CPU, META


class LiteralsKeepValues(TorchFunctionMode):
    """Builds each literal on the CPU and moves it, so that all of a model's tensors are on the meta device."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is Tensor.cpu:
            return args[0]
        if func in (Tensor.__getitem__, Tensor.__setitem__) and args[0].is_meta:
            indices = args[1] if isinstance(args[1], tuple) else (args[1],)
            args = args[0], tuple(_literal(i) if i.__class__ is list and i else i for i in indices), *args[2:]
        if func is Tensor.new_tensor:
            func, args, kwargs = torch.tensor, args[1:], {"dtype": args[0].dtype} | kwargs
        if func in (torch.tensor, torch.as_tensor) and not isinstance(args[0], Tensor):
            return _literal(*args, **kwargs)
        return func(*args, **kwargs)


def _literal(data: Any, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    return torch.tensor(tree_map_only(Tensor, Tensor.tolist, data), dtype=dtype, device=CPU).to(META)
