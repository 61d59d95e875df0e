"""MaxText's console."""

from pathlib import Path
from typing import Any

from sweep.logs.events import RAMP_UP, Events, Launch, Pause, Record
from sweep.logs.text import NUMBER, STEP, Cue, number, scan

SIZES = {
    "max_target_length": "seq_len",
    "per_device_batch_size": "batch_per_device",
    "gradient_accumulation_steps": "accumulation",
    "mtp_num_layers": "mtp_layers",
}

COMPLETED = Cue(
    rf"completed step: ({STEP}), seconds: ({NUMBER}),"
    rf"(?: TFLOP/s(?:/device)?: ({NUMBER}),)?(?: Tokens/s/device: ({NUMBER}),)?(?= (?!T)\w)",
    "completed step: ",
)
PAUSE = Cue(
    "Completed eval|Average loss after|Saved a checkpoint|asynchronous checkpoint save",
    *("Completed eval", "Average loss after", "Saved a checkpoint", "asynchronous checkpoint save"),
)
SETTING = Cue(rf"Config param ({'|'.join(SIZES)}|model_name|quantization): ?([\w.-]{{0,80}})(?=\s)", "Config param ")
DEVICES = Cue(rf"Num_devices: ({STEP}),", "Num_devices: ")
RESUMED = Cue("restoring from this run's directory", "restoring from this run")
_RAMP_UP = "[Rampup Batch Size Phase], "


def read(path: Path) -> Events:
    for match in scan(path, COMPLETED, PAUSE, SETTING, DEVICES, RESUMED):
        if COMPLETED.found(match):
            step, seconds, tflops, rate = match.groups()
            dropped = RAMP_UP if match.string.endswith(_RAMP_UP, 0, match.start()) else ""
            yield Record(int(step), float(seconds), rate=number(rate), logged_tflops=number(tflops), dropped=dropped)
        elif PAUSE.found(match):
            yield Pause(records=2)  # Dispatch is asynchronous: one step is too long, and the next too short.
        elif DEVICES.found(match):
            yield Launch({"devices": int(match[1])})
        else:
            yield Launch(_setting(*match.groups()) if SETTING.found(match) else {})


def _setting(key: str, value: str) -> dict[str, Any]:
    if key == "model_name":
        return {} if value == "default" else {"model": value}
    if key != "quantization":
        return {SIZES[key]: number(value)}
    known = next((name for name in ("mxfp8", "nvfp4", "fp8") if name in value), "bf16")
    return {"precision": known, "quantization": value if known == "bf16" and value != "None" else ""}
