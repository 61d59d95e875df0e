"""A model's work on a machine, reduced to the few figures that a layout scales."""

from typing import NamedTuple

import numpy as np

from flopslib.prediction.constants import Constants
from flopslib.prediction.layout import Floats
from flopslib.prediction.machine import Figures
from flopslib.prediction.work import Work

MICRO = 1e-6
OPTIMIZER_BYTES = 12
"""Adam's two moments and a master weight, in fp32."""
LOGIT_BYTES = 4
"""A logit and its gradient."""
SCORE_BYTES = 10
"""Unfused attention keeps a softmax, a dropout mask and its result, for both halves of the square."""
SELECTIVE_KEPT, LEAN_KEPT = 0.45, 0.25
"""The share of the activations that selective recomputation keeps, and the share of those that a lean stack keeps."""


class Costs(NamedTuple):
    """Seconds and bytes, as if one device held the whole model."""

    # Seconds for one row:
    matmul: Floats
    whole_matmul: Floats
    attention: Floats
    attention_edge: Floats
    memory_bound: Floats
    # Seconds for one micro batch:
    dense_read: Floats
    expert_read: Floats
    host: Floats
    dispatch_wait: Floats
    hop_wait: Floats
    # What recomputation adds, as a share of a part's time:
    redone: Floats
    redone_attention: Floats
    selective_share: Floats
    selective_attention: Floats
    # Exposed bytes for one row:
    tp_sent: Floats
    cp_sent: Floats
    ep_sent: Floats
    pp_sent: Floats
    # The cluster:
    fast_pace: Floats
    """Seconds for a byte."""
    slow_pace: Floats
    domain: Floats
    lanes: Floats
    dp_exposed: Floats
    bubble_share: Floats
    jitter: Floats
    busy: Floats
    update: Floats
    """Seconds to update the weight of one byte."""
    capacity: Floats
    # Bytes:
    dense_weights: Floats
    expert_weights: Floats
    dense_trained: Floats
    expert_trained: Floats
    embedding_weights: Floats
    gathered_layers: Floats
    optimizer_ratio: Floats
    saved: Floats
    saved_selective: Floats
    saved_full: Floats
    working: Floats
    """One layer's tensors, in a forward pass that saves none."""
    logits: Floats
    # The model:
    last_layers: Floats
    """The head and multi-token prediction, as a number of layers that take as long."""
    layers: Floats
    tokens: Floats
    heads: Floats
    kv_heads: Floats
    experts: Floats
    top_k: Floats
    wide_experts: Floats


def costs_of(work: Work, on: Figures, k: Constants[Floats]) -> Costs:
    size = on.element_bytes
    trip = size / on.memory_bw
    wide = 1 / (on.wide_peak * k.matmul)
    gain = 1 - on.wide_peak / on.narrow_peak
    narrow = wide * (1 - gain * (1 - k.narrow_loss))
    operands = work.split_moved + work.expert_moved
    quantised = work.dense_flops + work.expert_flops / k.expert_matmul
    matmul = quantised * narrow + work.wide_flops * wide + k.operand_trips * trip * (operands + work.logits)
    quantising = on.quantised * k.quantise_trips

    fused = work.attention_flops + work.head_padding_flops + k.softmax_flops * work.scores
    # Without a fused kernel the masked half of the square is computed too.
    unfused = 2 * (work.attention_flops * wide + k.unfused_trips * trip * work.scores)
    attention = np.where(on.unfused, unfused, fused / (on.wide_peak * k.attention))
    attention = attention * (1 - on.packed * (1 - k.packed_share))
    trips = k.pointwise_trips * (work.stream_moved + operands) + quantising * (operands + work.whole_moved)
    trips += k.logit_trips * work.logits + k.scan_trips * work.scan_moved + k.dispatch_trips * work.dispatched
    trips += k.bias_trips * work.expert_biased
    memory_bound = trips * trip + work.scan_flops / (on.wide_peak * k.attention)

    last = work.last_flops * wide
    body = (work.flops - work.last_flops - work.attention_flops) * narrow + attention
    saved = size * (work.saved - on.quantised * work.saved_inputs / 2)
    kept = np.where(on.lean, LEAN_KEPT, 1)
    selective_share = 1 - kept * (1 - k.selective_share)
    selective = saved * np.maximum(SELECTIVE_KEPT * kept, on.unfused)
    scores = SCORE_BYTES * on.unfused * work.saved_scores
    stream = size * work.tokens * work.width
    trains = work.dense_trained + work.expert_trained > 0
    return Costs(
        matmul=matmul,
        whole_matmul=k.operand_trips * trip * work.whole_moved,
        attention=attention,
        attention_edge=k.attention_trips * trip * work.attention_moved,
        memory_bound=memory_bound,
        dense_read=k.weight_trips * trip * work.dense_read,
        expert_read=k.expert_weight_trips * trip * work.expert_read,
        host=MICRO * (k.kernel_us * work.kernels + k.router_us * work.dispatches),
        dispatch_wait=k.dispatch_us * MICRO * work.dispatches,
        hop_wait=k.hop_us * MICRO,
        redone=k.full_share * (work.redone_flops - work.redone_attention_flops) / (work.flops - work.attention_flops),
        redone_attention=work.redone_attention_flops / np.maximum(work.attention_flops, 1),
        selective_share=selective_share * (1 - on.unfused),
        selective_attention=np.maximum(selective_share, on.unfused),
        tp_sent=k.tp_exposed * size * work.tp_sent,
        cp_sent=k.cp_exposed * size * work.cp_sent,
        ep_sent=k.ep_exposed * size * work.dispatched,
        pp_sent=k.pp_exposed * (1 + trains) * stream,
        fast_pace=1 / (on.fast_bw * k.fast_link),
        slow_pace=1 / (on.slow_bw * k.slow_link),
        domain=on.domain,
        lanes=on.lanes,
        dp_exposed=k.dp_exposed,
        bubble_share=k.bubble_share,
        jitter=k.jitter,
        busy=k.busy,
        update=k.optimizer_trips * 2 * (OPTIMIZER_BYTES + size) / size / on.memory_bw,
        capacity=on.memory,
        dense_weights=size * work.dense_weights,
        expert_weights=size * work.expert_weights,
        dense_trained=size * work.dense_trained,
        expert_trained=size * work.expert_trained,
        embedding_weights=size * work.embedding_weights,
        # FSDP holds the layer that runs, and mostly the next one.
        gathered_layers=2 - on.lean,
        # Weights in 32 bits are their own master copy.
        optimizer_ratio=(OPTIMIZER_BYTES - 4 * (size == 4)) / size,
        saved=saved + scores,
        saved_selective=selective,
        saved_full=np.minimum(stream * np.where(on.lean, 1, work.layers), selective),
        working=~trains * size * operands / work.layers,
        logits=LOGIT_BYTES * work.tokens * work.vocabulary / (2 - trains),
        last_layers=work.layers * last / body,
        layers=work.layers,
        tokens=work.tokens,
        heads=work.heads,
        kv_heads=work.kv_heads,
        experts=work.experts,
        top_k=work.top_k,
        wide_experts=np.where(work.expert_width >= work.width, 1.0, 0.0),
    )
