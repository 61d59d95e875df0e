"""The arguments of the real model's forward call."""

from collections.abc import Sequence
from typing import Any

import torch

from flopslib.verify.values import META, Values
from flopslib.workload import Grid


def model_inputs(model: Any, seq_len: int, images: Sequence[Grid], values: Values) -> dict[str, Any]:
    if images:
        raise NotImplementedError("images")
    return {"input_ids": torch.ones(1, seq_len, dtype=torch.long, device=META)}
