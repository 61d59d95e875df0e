"""The stored tables. docs/tables.md describes each column; a change to one needs a new `FORMAT_VERSION`."""

import pyarrow as pa

FORMAT_VERSION = 1
PREDICTED, MEASURED = "predicted", "measured"
OK, FAILED = "ok", "failed"

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(columns.items(), metadata={"flopslib.format": str(FORMAT_VERSION)})


# What the FLOPs depend on. Both tables hold these, so that `layers` reads without a join.
WORKLOAD = {
    "workload_id": _WHOLE,
    "model": _TEXT,
    "model_edits": _TEXT,
    "family": _TEXT,
    "sequence": _TEXT,
    "seq_len": _WHOLE,
    "global_batch": _WHOLE,
    "task": _TEXT,
    "convention": _TEXT,
}
TIME_PARTS = ("matmul", "attention", "memory_bound", "recompute", "communication", "bubble", "optimizer")
TIMES = ("step_time_s", "step_time_low_s", "step_time_high_s", *(f"time_{part}_s" for part in TIME_PARTS))
MEMORY_PARTS = ("weights", "gradients", "optimizer", "activations")

POINTS = _schema(
    point=_WHOLE,
    **WORKLOAD,
    hardware=_TEXT,
    hardware_edits=_TEXT,
    precision=_TEXT,
    stack=_TEXT,
    parallel=_TEXT,
    search=_TEXT,
    devices=_WHOLE,
    tp=_WHOLE,
    pp=_WHOLE,
    cp=_WHOLE,
    ep=_WHOLE,
    vp=_WHOLE,
    micro_batch=_WHOLE,
    sharding=_TEXT,
    recompute=_TEXT,
    status=_TEXT,
    reason=_TEXT,
    parameters=_REAL,
    active_parameters=_REAL,
    trainable_parameters=_REAL,
    tokens=_REAL,
    forward_flops=_REAL,
    train_flops=_REAL,
    exact_flops=_REAL,
    hardware_flops=_REAL,
    flops_source=_TEXT,
    step_time_s=_REAL,
    step_time_low_s=_REAL,
    step_time_high_s=_REAL,
    tokens_per_s_per_device=_REAL,
    mfu=_REAL,
    mfu_bf16=_REAL,
    hfu=_REAL,
    mfu_source=_TEXT,
    peak_tflops=_REAL,
    memory_bw_gbs=_REAL,
    extrapolated=_TEXT,
    **{f"time_{part}_s": _REAL for part in TIME_PARTS},
    memory_gb=_REAL,
    **{f"memory_{part}_gb": _REAL for part in MEMORY_PARTS},
    token_budget=_REAL,
    price_per_device_hour=_REAL,
    days=_REAL,
    device_hours=_REAL,
    cost=_REAL,
    source=_TEXT,
    log_format=_TEXT,
    steady_records=_WHOLE,
    train_time_s=_REAL,
    logged_mfu=_REAL,
    logged_tflops_per_device=_REAL,
    predicted_mfu=_REAL,
)

LAYERS = _schema(
    **WORKLOAD,
    layers=_TEXT,
    count=_WHOLE,
    component=_TEXT,
    parameters=_REAL,
    forward_flops=_REAL,
    train_flops=_REAL,
    hardware_flops=_REAL,
    activations_moved=_REAL,
    weights_moved=_REAL,
)


def with_edits(name: str, edits: str | None) -> str:
    """A model or a device as the report names it, and as run.json keys its digest."""
    return " ".join(filter(None, (name, edits)))
