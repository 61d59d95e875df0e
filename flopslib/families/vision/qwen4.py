"""Qwen4, which keeps the tower of Qwen3.5."""

from flopslib.families.qwen4 import Qwen4ExpText, Qwen4MoeText, Qwen4Text
from flopslib.families.vision.qwen3 import Qwen35, Qwen35Vision
from flopslib.validation import Size


class Qwen4Vision(Qwen35Vision):
    out_hidden_size: Size = 2048


class Qwen4Exp(Qwen35):
    text_config: Qwen4ExpText  # type: ignore[assignment]


class Qwen4(Qwen35):
    text_config: Qwen4Text  # type: ignore[assignment]
    vision_config: Qwen4Vision | None = None


class Qwen4Moe(Qwen4):
    text_config: Qwen4MoeText  # type: ignore[assignment]
