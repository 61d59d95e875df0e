"""The best layout for one model and cluster, beside llm-analysis trying the same layouts one by one.

llm-analysis has no context parallelism and no virtual stages, so both are held at 1. It runs from its wheel.
"""

import itertools
import logging
import math
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import flopslib
from flopslib.prediction.choices import CHOICES

WHEELS = ("llm-analysis==0.2.2", "fire", "termcolor")
DEVICES, GLOBAL_BATCH, SEQ_LEN, NODE = 512, 2048, 4096, 8
SHAPE = ("num_layers", "n_head", "num_key_value_heads", "hidden_dim", "ffn_embed_dim", "vocab_size", "moe_num_experts")
MODELS = {"llama-2-70b": (80, 64, 8, 8192, 28672, 32000, 1), "mixtral-8x22b": (56, 48, 8, 6144, 16384, 32768, 8)}


def rows() -> list[tuple[str, str, float, float]]:
    """The work, the peer, our seconds, and the peer's."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", folder, *WHEELS], check=True)
        sys.path.insert(0, folder)
        return [_row(name, dict(zip(SHAPE, sizes, strict=True))) for name, sizes in MODELS.items()]


def _row(name: str, shape: dict[str, int]) -> tuple[str, str, float, float]:
    step, layouts = flopslib.load(name).estimate([SEQ_LEN] * GLOBAL_BATCH), list(_layouts(shape))
    ours, theirs = partial(step.predict, "h100-sxm", DEVICES, cp=1, vp=1), partial(_peer_best, name, shape, layouts)
    if not ours().fits or math.isinf(theirs()):
        raise SystemExit(f"No layout of {name} fits.")
    seconds = (min(timeit.repeat(call, timer=time.process_time, number=1, repeat=9)) for call in (ours, theirs))
    return f"best of {len(layouts):,} layouts, {name} on {DEVICES} H100", "llm-analysis", *seconds


def _layouts(shape: dict[str, int]) -> Iterator[tuple[int, ...]]:
    """The valid ones among our choices."""
    keys = ("tp", "pp", "ep", "micro_batch", "sharding", "recompute")
    for layout in itertools.product(*(CHOICES[key].astype(int).tolist() for key in keys)):
        tp, pp, ep, micro_batch = layout[:4]
        if tp <= NODE and pp <= shape["num_layers"] and DEVICES % (tp * pp) == shape["moe_num_experts"] % ep == 0:
            passes, rest = divmod(GLOBAL_BATCH, DEVICES // (tp * pp) * micro_batch)
            if not rest and (passes >= pp or micro_batch == 1):
                yield layout


def _peer_best(name: str, shape: dict[str, int], layouts: list[tuple[int, ...]]) -> float:
    from llm_analysis import analysis as peer

    logging.disable()
    top_k = min(shape["moe_num_experts"], 2)
    ratio = shape["ffn_embed_dim"] / shape["hidden_dim"]
    model = peer.ModelConfig(name, **shape, max_seq_len=SEQ_LEN, expansion_ratio=ratio, moe_top_k=top_k)
    device, modes = peer.get_gpu_config_by_name("h100-sxm-80gb"), list(peer.ActivationRecomputation)
    best = math.inf
    for tp, pp, ep, micro_batch, sharding, recompute in layouts:
        parallel = peer.ParallelismConfig(tp, pp, DEVICES // (tp * pp), ep)
        # It asserts that a layout fits.
        with suppress(AssertionError):
            found = peer.LLMAnalysis(model, device, parallelism_config=parallel, flops_efficiency=0.5).training(
                batch_size_per_gpu=micro_batch,
                global_batch_size=GLOBAL_BATCH,
                seq_len=SEQ_LEN,
                activation_recomputation=(modes[0], modes[1], modes[-1])[recompute],
                ds_zero=peer.DSZeRO.STAGE_1 if sharding == 1 else peer.DSZeRO.STAGE_3,
                mlp_gated_linear_units=True,
            )
            best = min(best, found["latency_per_iter"])
    return best
