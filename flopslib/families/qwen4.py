"""The decoders of Qwen4: Qwen3.5 with sparse attention and several residual streams."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from flopslib import blocks
from flopslib.architecture import Block, Layer
from flopslib.blocks.ngrams import ngram_embedding, primes_from
from flopslib.blocks.pooled import PooledPairs, mean_pool_indexer
from flopslib.blocks.streams import gated_read, gated_residual, merge_into_each
from flopslib.errors import InputError
from flopslib.families.base import FULL, INDEXED, OLD_LAYER_TYPES
from flopslib.families.keys import Depth, spelt
from flopslib.families.qwen import GatedSharedExpert
from flopslib.families.qwen_hybrid import Hybrid
from flopslib.validation import Count, Size

# Each hash has a prime number of rows, and these limits keep the search for them short.
MAX_HASHES, MAX_ROWS = 1_000, 10**9


class _Streams(Hybrid):
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "indexer_budget": (6, 18),
        "indexer_compress_ratio": (2, 3),
        "indexer_head_dim": (28, 36),
        "indexer_kv_heads": (1,),
    }

    vocab_size: Size = 248320
    hidden_size: Size = 2048
    num_hidden_layers: Depth = 40
    layer_types: Annotated[tuple[str, ...] | None, spelt(OLD_LAYER_TYPES | {INDEXED: FULL})] = None
    indexer_n_heads: Size | None = None
    indexer_kv_heads: Literal[1] | None = None
    indexer_head_dim: Size | None = None
    indexer_budget: Size | None = None
    indexer_compress_ratio: Size | None = None
    hc_count: Size = 4
    hc_lowrank: Size = 320

    def gated_attention(self) -> Block:
        heads, dim, pool = self.indexer_n_heads, self.indexer_head_dim, self.indexer_compress_ratio
        if not (heads and dim and pool and self.indexer_budget):
            raise InputError("It needs indexer_n_heads, indexer_head_dim, indexer_compress_ratio and indexer_budget.")
        indexer, bias = mean_pool_indexer(self.hidden_size, heads, dim, pool), self.attention_bias
        pairs = PooledPairs(pool, self.indexer_budget)
        return self.attention(
            qkv_bias=bias, out_bias=bias, qk_norm=True, output_gate=True, pairs=pairs, indexer=indexer
        )

    def connected(self, mixer: Block, feed_forward: Block) -> Layer:
        sizes = self.hidden_size, self.hc_count, self.hc_lowrank
        first = gated_residual("attn_hyper_connection", *sizes, mixer)
        return first + gated_residual("mlp_hyper_connection", *sizes, feed_forward)

    def layer(self, index: int) -> Layer:
        return self.connected(self.mixer(index), self.feed_forward(index))

    def mtp_layer(self) -> Layer:
        return self.connected(self.gated_attention(), self.feed_forward(0))

    def mtp_merge(self) -> Layer:
        return merge_into_each(self.hidden_size, self.hc_count, self.hc_count * self.hidden_size)

    def head(self) -> Layer:
        return self.head_after(gated_read("hyper_connection_mixer", self.hidden_size, self.hc_count, self.hc_lowrank))


class Qwen4Text(_Streams):
    indexer_n_heads: Size | None = 16
    indexer_head_dim: Size | None = 256
    indexer_budget: Size | None = 2048
    indexer_compress_ratio: Size | None = 4
    intermediate_size: Size = 12288

    def feed_forward(self, index: int) -> Block:
        return blocks.mlp(self.hidden_size, self.intermediate_size)


class Qwen4ExpText(_Streams, GatedSharedExpert):
    """With experts, and n-gram embeddings in some layers."""

    samples: ClassVar[dict[str, tuple[Any, ...]]] = {
        "ple_layer_ids": ([], [1], [3, 1]),
        "ple_embed_dim": (None, 24),
        "ngram_size": (2, 3),
    }

    num_experts: Size = 512
    num_experts_per_tok: Size = 10
    moe_intermediate_size: Size = 512
    shared_expert_intermediate_size: Count = 512
    ple_layer_ids: frozenset[Size] | None = None
    ple_embed_dim: Size | None = None
    ple_conv_kernel_size: Size = 4
    ngram_size: Size = 3
    heads_per_ngram: Size = 8
    ngram_vocab_size_base: Annotated[Size, Field(le=MAX_ROWS)] = 20_000_000
    make_ngram_vocab_size_divisible_by: Size = 128

    def ngrams(self, index: int) -> Layer:
        # These ids count from 1.
        if not self.ple_layer_ids or index + 1 not in self.ple_layer_ids:
            return ()
        ids, hashes = sorted(self.ple_layer_ids), (self.ngram_size - 1) * self.heads_per_ngram
        dim, multiple = self.ple_embed_dim or self.hidden_size, self.make_ngram_vocab_size_divisible_by
        if not 0 < hashes * len(ids) <= MAX_HASHES or dim % hashes:
            raise InputError(
                f"(ngram_size - 1) x heads_per_ngram gives {hashes} hashes. They must divide ple_embed_dim ({dim}), "
                f"and number at most {MAX_HASHES} over all of ple_layer_ids."
            )
        first = ids.index(index + 1) * hashes
        rows = sum(primes_from(self.ngram_vocab_size_base, hashes * len(ids))[first : first + hashes])
        rows += -rows % multiple
        kernel = self.ple_conv_kernel_size
        return (ngram_embedding(self.hidden_size, self.hc_count, rows=rows, hashes=hashes, dim=dim, kernel=kernel),)

    def layer(self, index: int) -> Layer:
        return *self.ngrams(index), *super().layer(index)


class Qwen4MoeText(Qwen4ExpText):
    indexer_n_heads: Size | None = 4
    indexer_head_dim: Size | None = 256
    indexer_budget: Size | None = 2048
    indexer_compress_ratio: Size | None = 4
