"""NeMo 2 and NeMo Automodel."""

import re
from pathlib import Path

from sweep.logs.events import Events, Launch, Record
from sweep.logs.text import NUMBER, STEP, Cue, number, scan

TRAINING = Cue(rf"Training epoch \d+, iteration ({STEP})/\d+ (\|[^\n]*\n?)", "Training epoch")
RESUMED = Cue("Restoring states from the checkpoint", "Restoring states from")
AUTOMODEL = Cue(rf"step ({STEP}) \| epoch [^\n]{{0,300}}?\| tps ({NUMBER}) ?\(", "/gpu)")
_NAMES = "global_step|global_batch_size|train_step_timing in s|TFLOPS_per_GPU|tokens_per_sec_per_gpu"
# A number must be followed by something, or it may have been cut.
_FIELD = re.compile(rf"\| ({_NAMES}): ({NUMBER})(?=\s)")


def read(path: Path) -> Events:
    for match in scan(path, TRAINING, RESUMED):
        if RESUMED.found(match):
            yield Launch()
        elif "train_step_timing in s" in (fields := dict(_FIELD.findall(match[2]))):
            step = fields.get("global_step", "")
            yield Record(
                int(step if step.isdecimal() else match[1]),
                float(fields["train_step_timing in s"]),
                rate=number(fields.get("tokens_per_sec_per_gpu")),
                global_batch=number(fields.get("global_batch_size")),
                logged_tflops=number(fields.get("TFLOPS_per_GPU")),
            )


def read_automodel(path: Path) -> Events:
    """Its rate `/gpu` is not divided by the tensor and pipeline degrees, so only the global one serves."""
    for match in scan(path, AUTOMODEL):
        yield Record(int(match[1]), global_rate=float(match[2]))
