"""Megatron-LM and Megatron-Bridge."""

from math import nan
from pathlib import Path
from typing import Any

from sweep.logs.events import Events, Launch, Record
from sweep.logs.text import NUMBER, STEP, Cue, number, scan

SIZES = {
    "world_size": "devices",
    "seq_length": "seq_len",
    "sequence_length": "seq_len",
    "global_batch_size": "global_batch",
    "micro_batch_size": "micro_batch",
    "tensor_model_parallel_size": "tp",
    "pipeline_model_parallel_size": "pp",
    "context_parallel_size": "cp",
    "expert_model_parallel_size": "ep",
    "virtual_pipeline_model_parallel_size": "vp",
    "mtp_num_layers": "mtp_layers",
    "num_layers": "layers",
}
SWITCHES = {
    "fp16": {"precision": "fp16"},
    "fp8": {"precision": "fp8"},
    "fp4": {"precision": "fp4"},
    "use_distributed_optimizer": {"sharding": "zero1"},
    "use_megatron_fsdp": {"sharding": "fsdp"},
    "use_torch_fsdp2": {"sharding": "fsdp"},
}
# Megatron-Bridge leaves these out of its summary.
DEFAULTS = {"precision": "bf16", "mtp_layers": 0, "recompute": "none", "tp": 1, "pp": 1, "cp": 1, "ep": 1, "vp": 1}

_FIELDS = r"(?: [^|\n]{0,80}+\|){0,8}?"
ITERATION = Cue(
    rf"iteration +({STEP})/ *\d+ \|{_FIELDS} elapsed time per iteration \((m?s)\): +({NUMBER}) \|"
    rf"(?:{_FIELDS} throughput per GPU \(TFLOP/s/GPU\): +({NUMBER}) \|)?{_FIELDS} global batch size: +({STEP}) \|",
    "elapsed time per iteration",
)
STEP_TIME = Cue(rf"Step Time ?: ({NUMBER})s GPU utilization: ({NUMBER}) ?(?:MODEL_)?TFLOP/s/GPU", "GPU utilization")
HEADER = Cue(rf"using world size: ({STEP})|Configuration Summary \(Non", "using world size", "Configuration Summary")
RESUMED = Cue("successfully loaded checkpoint|Starting training loop", "loaded checkpoint", "Starting training loop")
SETTING = Cue(
    rf"  ({'|'.join([*SIZES, *SWITCHES])}|recompute_granularity)(?: \.{{3,80}}|:) (\w{{1,12}})(?=\s)",
    *(" ........", "_size: ", "_length: ", "  fp8: ", "_granularity: "),
)


def read(path: Path, numbered: bool = True) -> Events:
    """The last rank's numbered lines, or else the `Step Time` lines, which are all that Bridge's first node has."""
    bridge_tflops, count = nan, 0
    for match in scan(path, ITERATION, STEP_TIME, HEADER, RESUMED, SETTING):
        if ITERATION.found(match):
            step, unit, time, tflops, batch = match.groups()
            seconds, logged = float(time) / (1000 if unit == "ms" else 1), float(tflops or bridge_tflops)
            yield Record(int(step), seconds, global_batch=float(batch), logged_tflops=logged)
        elif STEP_TIME.found(match):
            bridge_tflops, count = float(match[2]), count + 1
            if not numbered:
                yield Record(count, float(match[1]), logged_tflops=bridge_tflops)
        elif HEADER.found(match):
            yield Launch(DEFAULTS | {"devices": number(match[1])})
        else:
            yield Launch(_setting(*match.groups()) if SETTING.found(match) else {})


def _setting(key: str, value: str) -> dict[str, Any]:
    if value in ("None", "null", "False", "false"):
        return {}
    return {SIZES[key]: number(value)} if key in SIZES else SWITCHES.get(key) or {"recompute": value}
