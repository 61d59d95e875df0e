"""Qwen4-Exp, which keeps the tower of Qwen3.5."""

from flopslib.families.qwen4 import Qwen4ExpText
from flopslib.families.vision.qwen2 import WithQwenTower
from flopslib.families.vision.qwen3 import Qwen35Vision


class Qwen4Exp(WithQwenTower):
    text_config: Qwen4ExpText
    vision_config: Qwen35Vision
