"""The multiply-adds of torch's operators, from the shapes of their operands."""

import re
from math import prod
from typing import Any

from torch import Tensor

# Where the two factors stand among the arguments.
FACTORS = {"mm": 0, "bmm": 0, "mv": 0, "dot": 0, "addmm": 1, "baddbmm": 1, "addmv": 1, "convolution": 0}
_MULTIPLIES = re.compile(
    r"mm(_|$)|matmul|(^|_)v?dot|addmv|^addr|conv(?!ert)|attention|linear(?!\dd)|linalg_(?!vector_norm)|solve|fft|rnn"
    r"|lstm|gru|cdist"
)


def multiply_adds(name: str, args: Any, output: Any) -> int | None:
    """What the operator `name` multiplies, or None if it is no product."""
    if name == "convolution":
        return _convolution(output, args[0], args[1], transposed=args[6])
    if name == "convolution_backward":
        # One forward for each gradient that is asked for; the bias's is a sum.
        return _convolution(args[0], args[1], args[2], transposed=args[7]) * int(sum(args[-1][:2]))
    if name in FACTORS:
        return int(output.numel() * args[FACTORS[name]].shape[-1])
    if _MULTIPLIES.search(name):
        raise NotImplementedError(f"the operator {name} multiplies, and the trace has no formula for it")
    return None


def _convolution(output: Tensor, signal: Tensor, weight: Tensor, transposed: bool) -> int:
    # A causal convolution pads both ends and drops the surplus, which the model does not need.
    positions = signal.shape[2:] if transposed else map(min, output.shape[2:], signal.shape[2:])
    return len(signal) * prod(positions) * weight.numel()
