"""A layer's own embedding of hashed n-grams."""

from dataclasses import dataclass
from itertools import count, islice
from math import isqrt

from flopslib.architecture import Block
from flopslib.blocks.stack import IN, reused
from flopslib.ops import Component, DepthwiseConv, Embedding, Linear, Scale

PART = Component.PER_LAYER_INPUT


@dataclass(frozen=True)
class HashedEmbedding(Embedding):
    """One table for several hashes. It can dwarf the model, yet a token reads only a row for each hash."""

    hashes: int = 1

    @property
    def active_parameters(self) -> int:
        return self.hashes * self.width


@reused
def primes_from(least: int, how_many: int) -> tuple[int, ...]:
    numbers = count(max(least, 2))
    return tuple(islice((n for n in numbers if all(n % factor for factor in range(2, isqrt(n) + 1))), how_many))


@reused
def ngram_embedding(width: int, streams: int, *, rows: int, hashes: int, dim: int, kernel: int) -> Block:
    """The embedding gives a value, and a key that decides how much of it each residual stream takes."""
    wide, table = streams * width, "ple_embedding.ngram_embedding"
    ops = (
        HashedEmbedding(table, PART, (), rows, dim // hashes, hashes=hashes),
        Linear("key_proj", PART, (table,), dim, wide),
        Linear("value_proj", PART, (table,), dim, width),
        Scale("norm_key", Component.NORM, ("key_proj",), wide, wide),
        Scale("norm_query", Component.NORM, IN, wide, wide),
        Scale("norm_conv", Component.NORM, ("norm_key", "norm_query", "value_proj"), wide, wide),
        DepthwiseConv("conv1d", Component.CONVOLUTION, ("norm_conv",), wide, kernel),
    )
    return Block("ple", ops)
