"""torchtitan's console."""

import math
import re
from pathlib import Path
from typing import Any

from sweep.logs.events import Events, Launch, Pause, Record
from sweep.logs.text import NUMBER, STEP, Cue, number, scan

_GROUPED = r"[\d,]{1,20}(?:\.\d{1,9})?"
STEP_LINE = Cue(
    rf"step:(?<!validate step:) +({STEP}) +loss:[^\n]{{0,120}}? [tw]ps: +({_GROUPED}) +"
    rf"(?:tflops: +({_GROUPED}) +)?mfu: +(?:({NUMBER})%|N/A)",
    " mfu: ",
)
SAVE = Cue("(?:Saving|Staging) the checkpoint", "ing the checkpoint")
MESH = Cue(r"Building (?:\d-D )?device mesh with ([^\n]{1,300})\n", "device mesh with")
START = Cue(
    r"(?:Trainer is initialized with|Training starts at step)[^\n]{0,400}", "Trainer is init", "Training starts"
)
DEVICE = Cue(r" capacity: ([^\n]{1,80}?)(?: \(\d+\))? with [\d.]+GiB", " capacity: ")
MODEL = Cue(r"Model (\S{1,40} \S{1,40}) size: ([\d,]{1,20}) total parameters", " total parameters")
PEAK = Cue(rf"Peak FLOPS used for computing MFU: ({NUMBER})\s", "Peak FLOPS used")
QUANTIZED = Cue(r"(?:Swapped to|Linear layers to) (Float8|MX|NVFP4)", "Swapped to", "Linear layers to")

_PRECISIONS = {"Float8": "fp8", "MX": "mxfp8", "NVFP4": "nvfp4"}
_SIZES = {
    "global_batch": r"global batch size (\d+),",
    "micro_batch": r"local batch size (\d+),",
    "seq_len": r"(?:sequence|context) length (\d+),",
    "tokens": r"(\d+) tokens per train step",
}


def read(path: Path) -> Events:
    quantized = False
    for match in scan(path, STEP_LINE, SAVE, MESH, START, DEVICE, MODEL, PEAK, QUANTIZED):
        if STEP_LINE.found(match):
            step, rate, tflops, mfu = match.groups()
            if mfu is None and not quantized:
                quantized = True
                yield Launch({"precision": "fp8"})
            yield Record(int(step), rate=number(rate), logged_tflops=number(tflops), logged_mfu=number(mfu) / 100)
        elif SAVE.found(match):
            yield Pause()
        elif MESH.found(match):
            quantized = False
            yield Launch(_mesh(match[1]) | {"precision": "bf16"})
        elif QUANTIZED.found(match):
            quantized = True
            yield Launch({"precision": _PRECISIONS[match[1]]})
        elif DEVICE.found(match):
            yield Launch({"hardware": match[1]})
        elif MODEL.found(match):
            yield Launch({"model": match[1], "parameters": number(match[2])})
        elif PEAK.found(match):
            yield Launch({"logged_peak_tflops": float(match[1]) / 1e12})
        else:
            yield Launch(_sizes(match[0]))


def _mesh(text: str) -> dict[str, Any]:
    named = re.findall(rf"(\w+)=({STEP})", text)
    listed = zip(re.findall(r"'(\w+)'", text), re.findall(STEP, text.partition("]")[2]), strict=False)
    degrees = {name: int(degree) for name, degree in named or listed}
    # Expert parallelism reuses the devices of the other dimensions.
    devices = math.prod(degree for name, degree in degrees.items() if name not in ("ep", "etp"))
    sharded = any(degree > 1 for name, degree in degrees.items() if name == "dp" or name.startswith("dp_shard"))
    layout = {name: degrees.get(name, 1) for name in ("tp", "pp", "cp", "ep")}
    return layout | {"devices": devices, "sharding": "fsdp" if sharded else "none"}


def _sizes(line: str) -> dict[str, Any]:
    sizes = {name: number(found[1]) for name, pattern in _SIZES.items() if (found := re.search(pattern, line))}
    if (tokens := sizes.pop("tokens", None)) and sizes.get("seq_len"):
        sizes["global_batch"] = tokens / sizes["seq_len"]
    return sizes
