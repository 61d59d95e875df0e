"""Norms, the embedding and the head."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

from flopslib.architecture import Block, Layer
from flopslib.ops import INPUT, Component, Embedding, Linear, Scale

IN = (INPUT,)

_Arguments = ParamSpec("_Arguments")
_Built = TypeVar("_Built")


def reused(builder: Callable[_Arguments, _Built]) -> Callable[_Arguments, _Built]:
    """Equal arguments give the same object, so a model pays for its distinct blocks and not for its depth."""
    return cast(Callable[_Arguments, _Built], lru_cache(maxsize=1024)(builder))


@reused
def rms_norm(name: str, width: int) -> Block:
    return Block("", (Scale(name, Component.NORM, IN, width, width),))


@reused
def layer_norm(name: str, width: int) -> Block:
    """A norm with a bias as well as a weight."""
    return Block("", (Scale(name, Component.NORM, IN, 2 * width, width),))


@reused
def bare_norm(name: str, width: int) -> Block:
    """A norm without weights."""
    return Block("", (Scale(name, Component.NORM, IN, 0, width),))


def pre_norm_layer(
    width: int, mixer: Block, feed_forward: Block, norm: Callable[[str, int], Block] = rms_norm
) -> Layer:
    return norm("input_layernorm", width), mixer, norm("post_attention_layernorm", width), feed_forward


def post_norm_layer(width: int, mixer: Block, feed_forward: Block) -> Layer:
    first, second = rms_norm("post_attention_layernorm", width), rms_norm("post_feedforward_layernorm", width)
    return mixer, first, feed_forward, second


def sandwich_layer(width: int, mixer: Block, feed_forward: Block) -> Layer:
    """A norm after each block as well as before it."""
    second = rms_norm("pre_feedforward_layernorm", width), feed_forward, rms_norm("post_feedforward_layernorm", width)
    return rms_norm("input_layernorm", width), mixer, rms_norm("post_attention_layernorm", width), *second


@reused
def embedding(entries: int, width: int, name: str = "embed_tokens") -> Layer:
    return (Block("", (Embedding(name, Component.EMBEDDING, (), entries, width),)),)


@reused
def head(vocabulary: int, width: int, tied: bool, norm: Block | None = None, bias: bool = False) -> Layer:
    logits = Linear("lm_head", Component.HEAD, IN, width, vocabulary, tied=tied, in_all_linear=False)
    # The bias stands apart, since it is the head's own even where the weight is the embedding's.
    offset = Scale("lm_head.bias", Component.HEAD, (logits.name,), vocabulary, 0)
    return norm or rms_norm("norm", width), Block("", (logits, offset) if bias else (logits,))
