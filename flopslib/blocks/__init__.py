"""The blocks that families are made of, with the module names and weight shapes of `transformers`."""

from flopslib.blocks.feed_forward import FUSED, GATED, UNGATED, MlpForm, mixture_of_experts, mlp, shared_expert
from flopslib.blocks.grouped_query import attention
from flopslib.blocks.latent import latent_attention
from flopslib.blocks.recurrent import gated_delta_net, mamba2
from flopslib.blocks.stack import (
    IN,
    bare_norm,
    embedding,
    head,
    layer_norm,
    post_norm_layer,
    pre_norm_layer,
    reused,
    rms_norm,
    sandwich_layer,
)

__all__ = [
    "FUSED",
    "GATED",
    "IN",
    "UNGATED",
    "MlpForm",
    "attention",
    "bare_norm",
    "embedding",
    "gated_delta_net",
    "head",
    "latent_attention",
    "layer_norm",
    "mamba2",
    "mixture_of_experts",
    "mlp",
    "post_norm_layer",
    "pre_norm_layer",
    "reused",
    "rms_norm",
    "sandwich_layer",
    "shared_expert",
]
