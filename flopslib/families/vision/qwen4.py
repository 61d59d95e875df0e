"""Qwen4-Exp, which keeps the tower of Qwen3.5."""

from flopslib.families.qwen4 import Qwen4ExpText
from flopslib.families.vision.qwen3 import Qwen35


class Qwen4Exp(Qwen35):
    text_config: Qwen4ExpText  # type: ignore[assignment]
