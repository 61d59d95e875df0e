"""Inkling's attention over tokens, with convolved keys and values, and over the outputs of earlier layers."""

from dataclasses import dataclass

from flopslib.architecture import Block
from flopslib.blocks.stack import IN, reused
from flopslib.errors import InputError
from flopslib.ops import WEIGHT, AttentionCore, Component, DepthwiseConv, Linear, Op, Product, Scale
from flopslib.workload import TOKENS, CausalPairs


@dataclass(frozen=True)
class DepthAttention(Op):
    """Learned queries that each mix `sources` earlier states of the same token."""

    queries: int
    sources: int
    width: int

    @property
    def parameters(self) -> int:
        return self.queries * self.width

    def products(self) -> tuple[Product, ...]:
        macs, states = self.parameters * self.sources, self.sources * self.width
        return (
            Product(macs, TOKENS, (self.reads, (WEIGHT,)), states),
            Product(macs, TOKENS, ((*self.reads, WEIGHT), self.reads), states + self.parameters),
        )


@dataclass(frozen=True)
class DistanceLogits(Op):
    """One matrix, which turns each head's `rank` features into a bias for each of `distances`."""

    heads: int
    rank: int
    distances: int

    @property
    def parameters(self) -> int:
        return self.rank * self.distances

    def products(self) -> tuple[Product, ...]:
        moved = self.heads * (self.rank + self.distances)
        return (Product(self.heads * self.parameters, TOKENS, (self.reads, (WEIGHT,)), moved),)


@reused
def depth_attention(name: str, width: int, sources: int, queries: int = 1) -> Block:
    return Block("", (DepthAttention(name, Component.HYPER_CONNECTION, IN, queries, sources, width),))


@reused
def short_convolution(name: str, width: int, kernel: int) -> Block:
    return Block(name, (DepthwiseConv("conv1d", Component.CONVOLUTION, IN, width, kernel),))


@reused
def convolved_attention(
    width: int, heads: int, kv_heads: int, head_dim: int, *, window: int | None, kernel: int, rank: int, distances: int
) -> Block:
    """Without a window, each token also adjusts the filters that convolve its keys and values."""
    if heads % kv_heads:
        raise InputError(f"The key-value heads ({kv_heads}) must divide the attention heads ({heads}).")
    part, queries, keys = Component.ATTENTION_PROJ, heads * head_dim, kv_heads * head_dim
    sconv = "sconv.conv1d" if window else "sconv"

    def convolved(name: str) -> tuple[Op, ...]:
        plain, conv = Linear(f"{name}.linear", part, IN, width, keys), f"{name}.{sconv}"
        if window:
            return plain, DepthwiseConv(conv, Component.CONVOLUTION, (plain.name,), keys, kernel)
        filters = Linear(f"{name}.sconv.weight_proj", part, IN, width, kv_heads * kernel)
        # Filters that differ from token to token are applied element by element.
        return plain, filters, Scale(conv, Component.CONVOLUTION, (plain.name, filters.name), keys * kernel, keys)

    features = Linear("relative_position_bias.linear", part, IN, width, heads * rank)
    scaled = Scale("relative_position_bias.norm", Component.NORM, (features.name,), heads * rank, heads * rank)
    reads = ("q_proj.norm", f"k_proj.{sconv}", f"v_proj.{sconv}", "relative_position_bias", "sink_proj")
    ops = (
        Linear("q_proj.linear", part, IN, width, queries),
        Scale("q_proj.norm", Component.NORM, ("q_proj.linear",), queries, queries),
        *convolved("k_proj"),
        *convolved("v_proj"),
        features,
        scaled,
        DistanceLogits("relative_position_bias", part, (scaled.name,), heads, rank, distances),
        Linear("sink_proj", part, IN, width, heads),
        AttentionCore(
            "core", Component.ATTENTION_CORE, reads, heads, kv_heads, head_dim, head_dim, CausalPairs(window)
        ),
        Linear("o_proj.gate_proj", part, IN, width, queries, gate=queries),
        Linear("o_proj.linear", part, ("core", "o_proj.gate_proj"), queries, width),
    )
    return Block("self_attn", ops)
