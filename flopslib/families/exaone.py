"""EXAONE 4 and its MoE successor."""

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.errors import InputError
from flopslib.families.base import FULL, SLIDING, WindowedDecoder, full_every
from flopslib.families.keys import Depth
from flopslib.families.sparse_layers import SparseLayers
from flopslib.validation import Count, Size


class _Exaone(WindowedDecoder):
    vocab_size: Size = 102400
    hidden_size: Size = 4096
    num_hidden_layers: Depth = 32
    num_attention_heads: Size = 32
    num_key_value_heads: Size = 32
    intermediate_size: Size = 16384
    sliding_window_pattern: Count | str | None = 4
    """How often a layer is global, or a letter for each layer of a run, as in "LLLG"."""

    def pattern(self, index: int) -> str:
        run = self.sliding_window_pattern
        if not (run and self.sliding_window):
            return FULL
        if isinstance(run, int):
            return full_every(run, index)
        if run.strip("LG"):
            raise InputError(f"sliding_window_pattern is {run!r:.80}: should be a number, or the letters L and G.")
        return SLIDING if run[index % len(run)] == "L" else FULL

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.window(index), qk_norm=True)


class Exaone4(_Exaone):
    def layer(self, index: int) -> Layer:
        width = self.hidden_size
        return blocks.post_norm_layer(width, self.mixer(index), blocks.mlp(width, self.intermediate_size))


class ExaoneMoe(_Exaone, SparseLayers):
    first_k_dense_replace: Count = 1
    moe_intermediate_size: Size = 1024
    num_experts: Size = 64
    num_shared_experts: Count = 1
    mtp_sliding_windows: tuple[Count, ...] | None = None

    def mtp_layer(self) -> Layer:
        window = next(iter(self.mtp_sliding_windows or ()), 0)
        return blocks.pre_norm_layer(
            self.hidden_size, self.attention(window=window or None, qk_norm=True), self.dense()
        )

    def starts_dense(self, index: int) -> bool:
        return index < self.first_k_dense_replace

    def sparse(self) -> Block:
        return self.experts(self.num_experts, self.num_shared_experts)
