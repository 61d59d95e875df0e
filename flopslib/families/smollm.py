"""SmolLM3."""

from flopslib.architecture import Block
from flopslib.errors import InputError
from flopslib.families.base import FULL, SLIDING, WindowedDecoder
from flopslib.families.keys import Depth
from flopslib.families.llama import Llama
from flopslib.validation import Size


class SmolLm3(Llama, WindowedDecoder):
    """Where a window is on, it is in the layers that have no rotary embedding."""

    vocab_size: Size = 128256
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 36
    num_attention_heads: Size = 16
    num_key_value_heads: Size | None = 4
    tie_word_embeddings: bool | None = True
    use_sliding_window: bool = False
    sliding_window: Size | None = None
    no_rope_layers: tuple[int, ...] | None = None
    no_rope_layer_interval: Size = 4

    def pattern(self, index: int) -> str:
        if not (self.use_sliding_window and self.sliding_window):
            return FULL
        if self.no_rope_layers is None:
            return FULL if (index + 1) % self.no_rope_layer_interval else SLIDING
        if index >= len(self.no_rope_layers):
            raise InputError(f"no_rope_layers lists fewer layers than num_hidden_layers ({self.num_hidden_layers}).")
        return FULL if self.no_rope_layers[index] else SLIDING

    def mixer(self, index: int) -> Block:
        return self.attention(window=self.window(index), qkv_bias=self.attention_bias, out_bias=self.attention_bias)
