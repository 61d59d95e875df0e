"""Recurrences, counted in their token-by-token form from the shapes that reach their kernels.

A chunked kernel runs other products than the model needs, and how many depends on the implementation.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn

from flopslib.verify.tracer import Kind, Tracer, Work


def _delta_rule(query: Tensor, key: Tensor, value: Tensor, *_: Any, **__: Any) -> tuple[int, Tensor, bool]:
    # Read the state at the key, write the correction, read the state at the query.
    return 3 * value.numel() * key.shape[-1], value, True


def _state_space(*args: Any, **kwargs: Any) -> tuple[int, Tensor, bool]:
    given = dict(zip(("hidden_states", "dt", "A", "B"), args, strict=False)) | kwargs
    # Write the input to the state, and read the state.
    macs = 2 * given["hidden_states"].numel() * given["B"].shape[-1]
    return macs, given["hidden_states"], given.get("return_final_states", False)


# Each rule gives the multiply-adds, a tensor shaped like the result, and whether the kernel returns a state too.
KERNELS: dict[str, Callable[..., tuple[int, Tensor, bool]]] = {
    "torch_chunk_gated_delta_rule": _delta_rule,
    "chunk_kimi_delta_attention": _delta_rule,
    "mamba2_chunk_scan": _state_space,
}
WITHOUT_RULE = ("mamba_selective_scan",)


@contextmanager
def counting_recurrences(model: nn.Module, tracer: Tracer) -> Iterator[None]:
    with ExitStack() as patches:
        for source in {sys.modules[type(module).__module__] for module in model.modules()}:
            for name in (*KERNELS, *WITHOUT_RULE):
                if hasattr(source, name):
                    patches.enter_context(patch.object(source, name, partial(_stand_in, tracer, name)))
        yield


def _stand_in(tracer: Tracer, name: str, *args: Any, **kwargs: Any) -> Any:
    if name not in KERNELS:
        raise NotImplementedError(f"{name} is a recurrence that the trace has no formula for")
    macs, like, returns_state = KERNELS[name](*args, **kwargs)
    operands = [value for value in (*args, *kwargs.values()) if torch.is_tensor(value) and value.is_floating_point()]
    output = like * sum(operand.sum() for operand in operands)
    tracer.works.append(Work(tracer.module, Kind.RECURRENCE, forward=macs, backward=2 * macs * output.requires_grad))
    return (output, None) if returns_state else output
