"""`model.train_flops` beside the call that verl, Megatron-Bridge and MaxText each make for the same batch.

The peers' own code runs from their wheels. Their configs are plain namespaces, which are quicker to read than the
real config classes, so the comparison favours them. MaxText cannot count ragged lengths and has one-sequence rows only.
"""

import ast
import math
import random
import subprocess
import sys
import tempfile
import time
import timeit
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from operator import mul
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import flopslib
from flopslib.integrations.verl import FlopsCounter

WHEELS = ("verl==0.10.0", "megatron-bridge==0.8.0", "maxtext==0.2.7")
BATCHES = (1, 64, 4096)
LONGEST = 8192
Config = dict[str, Any]
Count = Callable[[list[int]], float]

KEYS = (
    "model_type",
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
    "head_dim",
    "intermediate_size",
)
MODELS: dict[str, Config] = {
    "dense": dict(zip(KEYS, ("llama", 128256, 4096, 32, 32, 8, 128, 14336), strict=True)),
    "hybrid MoE": dict(zip(KEYS, ("qwen3_5_moe_text", 248320, 2048, 40, 16, 2, 256, 512), strict=True))
    | {"num_experts": 256, "num_experts_per_tok": 8, "moe_intermediate_size": 512}
    | {"shared_expert_intermediate_size": 512, "full_attention_interval": 4, "linear_conv_kernel_dim": 4}
    | {"linear_num_key_heads": 16, "linear_num_value_heads": 32}
    | {"linear_key_head_dim": 128, "linear_value_head_dim": 128},
    "windowed": dict(zip(KEYS, ("gpt_oss", 201088, 2880, 24, 64, 8, 64, 2880), strict=True))
    | {"num_local_experts": 32, "num_experts_per_tok": 4, "sliding_window": 128}
    | {"layer_types": ["sliding_attention", "full_attention"] * 12},
}
"""Llama-3.1-8B, Qwen3.5-35B-A3B and gpt-oss-20b."""


def rows() -> list[tuple[str, str, float, float]]:
    """The work, the peer, our seconds for one call, and the peer's."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--no-deps", "--python-version", "3.12", "--only-binary", ":all:", "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, *WHEELS], check=True)
        return list(measure(Path(folder)))


def measure(wheels: Path) -> Iterator[tuple[str, str, float, float]]:
    for kind, config in MODELS.items():
        model, drop_in = flopslib.load(config), FlopsCounter(SimpleNamespace(**config), hardware="h100-sxm")
        verl = _verl(wheels, config)
        for size in BATCHES:
            lengths = random.Random(size).choices(range(1, LONGEST), k=size) if size > 1 else [LONGEST]
            work = f"{kind}, {size:,} sequence{'s' * (size > 1)}"
            peers: dict[str, tuple[str, Count]] = {"verl": ("verl", partial(_in_flops, verl))}
            peers["Megatron-Bridge"] = "megatron", _megatron(wheels, config)
            if size == 1:
                peers["MaxText"] = "maxtext", _maxtext(wheels, config)
            for peer, (convention, count) in peers.items():
                if not math.isclose(count(lengths), model.train_flops(lengths, convention=convention), rel_tol=1e-9):
                    raise RuntimeError(f"{peer} counts another model than ours: {work}.")
                yield f"train_flops: {work}", peer, *_race(partial(model.train_flops, lengths), partial(count, lengths))
            calls = partial(drop_in.estimate_flops, lengths, 1.0), partial(verl, lengths, 1.0)
            yield f"verl drop-in: {work}", "verl", *_race(*calls)


def _in_flops(estimate_flops: Callable[..., tuple[float, float]], lengths: list[int]) -> float:
    return estimate_flops(lengths, 1.0)[0] * 1e12


def _race(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """The best CPU seconds for a call, over rounds that alternate so that both meet the same noise."""

    def seconds(call: Callable[[], object]) -> float:
        number = math.ceil(0.005 / min(timeit.repeat(call, number=1, repeat=2)))
        return timeit.timeit(call, number=number, timer=time.process_time) / number

    rounds = [(seconds(ours), seconds(theirs)) for _ in range(50)]
    return min(own for own, _ in rounds), min(other for _, other in rounds)


def _definitions(wheels: Path, member: str, *kinds: type[ast.stmt], **stand_ins: Any) -> dict[str, Any]:
    """Run a module's statements of `kinds` and its standard imports. `stand_ins` replace its other imports."""

    def is_standard(node: ast.stmt) -> bool:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            return False
        return (getattr(node, "module", None) or node.names[0].name).split(".")[0] in sys.stdlib_module_names

    with zipfile.ZipFile(next(wheels.glob(f"{member.split('/')[0]}*.whl"))) as wheel:
        tree = ast.parse(b"from __future__ import annotations\n" + wheel.read(member))
    tree.body = [node for node in tree.body if isinstance(node, kinds) or is_standard(node)]
    exec(compile(tree, member, "exec"), stand_ins)
    return stand_ins


def _verl(wheels: Path, config: Config) -> Any:
    torch, kinds = SimpleNamespace(cpu=object()), (ast.FunctionDef, ast.ClassDef, ast.Assign)
    member = "verl/utils/flops_counter.py"
    module = _definitions(wheels, member, *kinds, torch=torch, get_torch_device=lambda: torch.cpu)
    return module["FlopsCounter"](SimpleNamespace(**config)).estimate_flops


def _experts(config: Config) -> int | None:
    return config.get("num_experts") or config.get("num_local_experts")


def _megatron(wheels: Path, config: Config) -> Count:
    count = _definitions(
        wheels,
        "megatron/bridge/training/utils/flop_utils.py",
        ast.FunctionDef,
        LoRA=flopslib.LoRA,
        calculate_padded_vocab_size=lambda size, *_, **__: size,
        _mcore_is_gated_delta_net_variant=None,
    )["num_floating_point_operations"]
    hybrid, window = "full_attention_interval" in config, config.get("sliding_window")
    model = SimpleNamespace(
        **config,
        num_layers=config["num_hidden_layers"],
        num_query_groups=config["num_key_value_heads"],
        kv_channels=config["head_dim"],
        ffn_hidden_size=config["intermediate_size"],
        gated_linear_unit=True,
        multi_latent_attention=False,
        mtp_num_layers=None,
        num_moe_experts=_experts(config),
        moe_router_topk=config.get("num_experts_per_tok"),
        moe_ffn_hidden_size=None,
        moe_shared_expert_intermediate_size=config.get("shared_expert_intermediate_size"),
        attention_output_gate=hybrid,
        experimental_attention_variant="gated_delta_net" if hybrid else None,
        linear_attention_freq=config.get("full_attention_interval"),
        window_size=window and (window - 1, 0),
        window_attn_skip_freq=2,
        make_vocab_size_divisible_by=128,
        tensor_model_parallel_size=1,
    )
    cfg = SimpleNamespace(model=model)
    return lambda lengths: count(cfg, len(lengths), sum(lengths), sum(map(mul, lengths, lengths)))


def _maxtext(wheels: Path, config: Config) -> Count:
    struct = SimpleNamespace(dataclass=lambda kind: kind)
    types = _definitions(wheels, "maxtext/common/common_types.py", ast.ClassDef, struct=struct)
    module = _definitions(wheels, "maxtext/utils/maxtext_utils.py", ast.FunctionDef, **types)
    count = module["calculate_tflops_training_per_device"]
    block = {"llama": "LLAMA2", "qwen3_5_moe_text": "QWEN3_5", "gpt_oss": "GPT_OSS"}[config["model_type"]]
    unused = ["use_m3_model", "share_kv_projections", "engram_layers", "use_multimodal", "use_dpo"]
    model = SimpleNamespace(
        **dict.fromkeys(unused, False),
        **{key.replace("linear_", "gdn_"): value for key, value in config.items() if key != "num_experts"},
        decoder_block=types["DecoderBlockType"][block],
        attention_type="global",
        emb_dim=config["hidden_size"],
        num_decoder_layers=config["num_hidden_layers"],
        num_query_heads=config["num_attention_heads"],
        num_kv_heads=config["num_key_value_heads"],
        mlp_dim=config["intermediate_size"],
        moe_mlp_dim=config["intermediate_size"],
        mlp_activations=["silu", "linear"],
        num_experts=_experts(config) or 1,
        shared_experts=1,
        inhomogeneous_layer_cycle_interval=config.get("full_attention_interval"),
        sliding_window_size=config.get("sliding_window"),
        per_device_batch_size=1,
        max_target_length=LONGEST,
        gradient_accumulation_steps=1,
    )
    return lambda _: count(model, log=False)[0] * 1e12
