"""Qwen3-VL and Qwen3.5."""

from typing import Any, ClassVar

from flopslib import blocks
from flopslib.architecture import Block
from flopslib.blocks import MlpForm
from flopslib.families.base import GroupedQueryDecoder
from flopslib.families.keys import Depth, aliased
from flopslib.families.qwen import InterleavedExperts
from flopslib.families.qwen_hybrid import Qwen35MoeText, Qwen35Text
from flopslib.families.vision import parts
from flopslib.families.vision.base import VisionLanguage
from flopslib.families.vision.grids import Never
from flopslib.families.vision.parts import LAYER_NORM, Tower
from flopslib.families.vision.qwen2 import QwenTower, WithQwenTower
from flopslib.ops import Op
from flopslib.validation import Count, Size
from flopslib.workload import Patches, Statistic

_LINEAR_FC = MlpForm(("linear_fc1",), "linear_fc2")


class Qwen35Vision(QwenTower):
    depth: Depth = aliased(27, "num_hidden_layers", "depth")
    hidden_size: Size = 1152
    intermediate_size: Size = 4304
    patch_size: Size = 16
    out_hidden_size: Size = 3584
    num_position_embeddings: Size = 2304

    def tower(self) -> Tower:
        width = self.hidden_size
        embedding = self.embedding(width, parts.positions("pos_embed", self.num_position_embeddings, width), bias=True)
        attention, mlp = parts.attention(width, self.num_heads), parts.mlp(width, self.intermediate_size, _LINEAR_FC)
        layers = self.layer(width, LAYER_NORM, attention, mlp) * self.depth
        return Tower((embedding, *layers, Block("", self.mergers())), self.spatial_merge_size)

    def mergers(self) -> tuple[Op, ...]:
        norm = parts.projector_norm("merger.norm", self.hidden_size, LAYER_NORM)
        return parts.chain(norm, *self.merging("merger", Patches(self.spatial_merge_size)))

    def merging(self, name: str, per: Statistic) -> tuple[Op, ...]:
        joined = self.hidden_size * self.spatial_merge_size**2
        first = parts.projection(f"{name}.linear_fc1", joined, joined, per)
        return first, parts.projection(f"{name}.linear_fc2", joined, self.out_hidden_size, per)


class Qwen3Vision(Qwen35Vision):
    """DeepStack: further mergers carry the output of some of the tower's layers into the decoder's first ones."""

    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"deepstack_visual_indexes": ([1], [0, 2], [2, 9])}

    deepstack_visual_indexes: tuple[int, ...] = (8, 16, 24)

    def mergers(self) -> tuple[Op, ...]:
        ops, merge, tapped = list(super().mergers()), self.spatial_merge_size, set[int]()
        for number, index in enumerate(self.deepstack_visual_indexes):
            name = f"deepstack_merger_list.{number}"
            per = Patches(merge) if index in range(self.depth) and index not in tapped else Never()
            norm = parts.projector_norm(f"{name}.norm", self.hidden_size * merge**2, LAYER_NORM, per)
            ops += parts.chain(norm, *self.merging(name, per))
            tapped.add(index)
        return tuple(ops)


class _Qwen3VlShape(GroupedQueryDecoder):
    """Qwen3's attention, never with a window."""

    vocab_size: Size = 151936
    attention_bias: bool = False

    def mixer(self, index: int) -> Block:
        return self.attention(qkv_bias=self.attention_bias, out_bias=self.attention_bias, qk_norm=True)


class Qwen3VlText(_Qwen3VlShape):
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    num_key_value_heads: Size | None = 32
    head_dim: Size = 128
    intermediate_size: Size = 22016

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class Qwen3VlMoeText(_Qwen3VlShape, InterleavedExperts):
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 24
    num_attention_heads: Size = 16
    num_key_value_heads: Size | None = 16
    intermediate_size: Size = 5632
    num_experts: Count = aliased(60, "num_local_experts", "num_experts")
    num_experts_per_tok: Size = 4
    moe_intermediate_size: Size = 1408
    tie_word_embeddings: bool | None = True


class Qwen3Vl(WithQwenTower):
    text_config: Qwen3VlText
    vision_config: Qwen3Vision


class Qwen3VlMoe(WithQwenTower):
    text_config: Qwen3VlMoeText
    vision_config: Qwen3Vision


class Qwen35(VisionLanguage):
    text_config: Qwen35Text
    vision_config: Qwen35Vision | None = None
    """Without one, the config is that of the causal language model, which reads `text_config` alone."""

    def is_tied(self) -> bool | None:
        return super().is_tied() if self.vision_config else self.text_config.tie_word_embeddings

    def tower(self) -> Tower | None:
        return self.vision_config.tower() if self.vision_config else None


class Qwen35Moe(Qwen35):
    text_config: Qwen35MoeText  # type: ignore[assignment]
