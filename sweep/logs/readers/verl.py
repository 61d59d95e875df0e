"""verl's console."""

import re
from pathlib import Path
from typing import Any

from sweep.logs.events import Events, Launch
from sweep.logs.readers.metrics import TAGS, Metrics
from sweep.logs.text import NUMBER, STEP, Cue, scan

STEP_LINE = Cue(rf"step:(?<![\w/]step:)({STEP})( - [^\n]*\n?)", "step:")
SIGN = Cue(r"step:\d+ - [^\s:]{1,200}:[-\dn]", "step:")
CONFIG = Cue(r"\{'actor_rollout_ref':", "'actor_rollout_ref'")
RESUMED = Cue("Training from scratch|Setting global step to", "Training from scratch", "Setting global step to")
SETTING = Cue(
    rf"'(path|target_modules)': '([^'\n]{{1,500}})'|'(ppo_epochs|lora_rank|nnodes|n_gpus_per_node)': ({STEP})[,}}]",
    *("'path': ", "'target_modules': ", "'ppo_epochs': ", "'lora_rank': ", "'nnodes': "),
)
# The actor's come first in the config, before the critic's and the reward model's.
ACTOR = {"path": "model", "ppo_epochs": "passes", "lora_rank": "lora_rank", "target_modules": "lora_targets"}
_TAGS = "|".join(map(re.escape, TAGS["verl"] | TAGS["verl-sft"]))
# A number must be followed by something, or it may have been cut.
_METRIC = re.compile(rf" - ({_TAGS}):(?:np\.\w+\()?({NUMBER})(?=[\s)])")


def read(path: Path) -> Events:
    metrics, config = Metrics(), dict[str, Any]()
    for match in scan(path, STEP_LINE, CONFIG, RESUMED, SETTING):
        if STEP_LINE.found(match):
            yield from metrics.events(int(match[1]), dict(_METRIC.findall(match[2])))
        elif SETTING.found(match):
            key, value = match[1] or match[3], match[2] or int(match[4])
            if key not in ACTOR:
                config[key] = value  # The trainer's come last.
                yield Launch({"devices": config.get("nnodes", 1) * config.get("n_gpus_per_node", 0)})
            elif key not in config:
                config[key] = value
                yield Launch({ACTOR[key]: value})
        else:
            config = {} if CONFIG.found(match) else config
            yield Launch()
