"""Multi-token prediction, built from the parts that a model already has."""

from dataclasses import replace

from flopslib.architecture import Architecture, Block, Layer
from flopslib.ops import INPUT, Component, Linear, Scale


def mtp_merge(architecture: Architecture) -> Layer:
    """Norms of the stream and of the next token's embedding, and a map of the two back to one width."""
    width = architecture.logits.inputs
    norms = tuple(Scale(name, Component.NORM, (INPUT,), width, width) for name in ("enorm", "hnorm"))
    merge = Linear("eh_proj", Component.MLP, tuple(norm.name for norm in norms), 2 * width, width)
    return (Block("", (*norms, merge)),)


def mtp_head(architecture: Architecture) -> Layer:
    """Its own copy of what comes before the logits, such as the last norm, and the model's logits again."""
    return *architecture.head[:-1], Block("", (replace(architecture.logits, reads=(INPUT,)),))
