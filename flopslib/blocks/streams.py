"""Ways to read and write several residual streams that never mix with each other."""

from collections.abc import Callable

from flopslib.architecture import Block, Layer
from flopslib.blocks.stack import IN, reused
from flopslib.ops import Component, Linear, Op, Scale

PART = Component.HYPER_CONNECTION
_WEIGHTS = "<weights of the write>"


@reused
def unmixed_connection(name: str, width: int, streams: int) -> Block:
    """One weight for reading each stream, and one for writing to it."""
    weights = 2 * streams
    ops = (
        Linear("fn", PART, IN, streams * width, weights, in_all_linear=False),
        Scale("scale", PART, ("fn",), 2, weights),
        Scale("base", PART, ("scale",), weights, weights),
    )
    return Block(name, ops)


@reused
def gated_read(name: str, width: int, streams: int, rank: int) -> Block:
    """A low-rank gate on each element that is read."""
    wide = streams * width
    ops = (
        Scale("hc_norm", Component.NORM, IN, wide, wide),
        Linear("input_mix_weight_down", PART, ("hc_norm",), wide, rank),
        Linear("input_mix_weight_up", PART, ("input_mix_weight_down",), rank, wide),
    )
    return Block(name, ops)


@reused
def gated_residual(name: str, width: int, streams: int, rank: int, inner: Block) -> Layer:
    """`inner` between a gated read and a write. The weights of the write, one for each stream, pass `inner` by."""
    norm, *gate = gated_read(name, width, streams, rank).ops
    weights = Linear("block_inject_weight", PART, (norm.name,), streams * width, streams, carried=_WEIGHTS)
    return Block(name, (norm, weights, *gate)), inner, Block(name, (Op("write", PART, (*IN, _WEIGHTS)),))


@reused
def merge_into_each(width: int, streams: int, norm_weights: int) -> Layer:
    """For multi-token prediction: one map runs on each stream, and the next token's embedding is added to all."""
    ops = (
        Scale("enorm", Component.NORM, IN, width, width),
        Scale("hnorm", Component.NORM, IN, norm_weights, streams * width),
        Linear("e_proj", Component.MLP, ("enorm",), width, width),
        Linear("h_proj", Component.MLP, ("hnorm",), width, width, visited=streams),
    )
    return (Block("", ops),)


def hyper_connected(plain: Layer, connection: Callable[[str, int, int], Block], width: int, streams: int) -> Layer:
    """A pre-norm layer with a `connection` ahead of each of its two norms."""
    return connection("attn_hc", width, streams), *plain[:2], connection("ffn_hc", width, streams), *plain[2:]
