"""EXAONE 4.5: Qwen2.5-VL's tower, with grouped-query attention."""

from typing import ClassVar

from flopslib.architecture import Block
from flopslib.families.exaone import Exaone4
from flopslib.families.vision import parts
from flopslib.families.vision.base import AnyDecoder
from flopslib.families.vision.qwen2 import Qwen25Vision, WithQwenTower
from flopslib.validation import Size
from flopslib.workload import Statistic


class ExaoneVision(Qwen25Vision):
    num_key_value_heads: Size = 8

    def attention(self, pairs: Statistic) -> Block:
        return parts.attention(self.hidden_size, self.num_heads, pairs=pairs, kv_heads=self.num_key_value_heads)


class Exaone45(AnyDecoder, WithQwenTower):
    renamed_types: ClassVar[dict[str, str]] = {"exaone4_5_text": "exaone4"}
    samples: ClassVar[dict[str, tuple[str, ...]]] = {"text_config.model_type": ("exaone4", "exaone4_5_text")}

    text_config: Exaone4
    vision_config: ExaoneVision
