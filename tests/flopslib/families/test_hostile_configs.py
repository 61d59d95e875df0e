"""Whatever a config holds, reading it ends soon, in a model or an `InputError`."""

import json
import random
import subprocess
import sys
from contextlib import suppress

import pytest

import flopslib
from flopslib import InputError, LoRA
from flopslib.families import family_of
from flopslib.families.keys import ConfigPart
from flopslib.families.model_types import MODEL_TYPES
from flopslib.loading import ModelEntry

SCALARS = [None, True, False, 0, 1, 1, 2, 2, 3, 4, 7, 64, -1, 2**40, 10**30, 0.5, float("nan"), "", "4k", "M*", "dense"]
# Keys that a family reads before its fields.
UNFOLDED = ["model_type", "compress_rates", "sparse_attention_config", "sliding_window_size", "linear_attn_config"]


def value(rng, keys, depth=0):
    kind = rng.random()
    if kind < 0.75 or depth > 1:
        return rng.choice(SCALARS)
    if kind < 0.9:
        return [value(rng, keys, depth + 1) for _ in range(rng.choice([0, 1, 2, 4]))]
    return {rng.choice(keys): value(rng, keys, depth + 1)}


def draw(rng, part):
    keys = [*sorted(part.known_keys()), *UNFOLDED]
    config = {key: value(rng, keys) for key in rng.sample(keys, rng.randint(0, 2))}
    for name, field in part.model_fields.items():
        for kind in getattr(field.annotation, "__args__", [field.annotation]):
            if isinstance(kind, type) and issubclass(kind, ConfigPart) and rng.random() < 0.8:
                config[name] = draw(rng, kind)
    return config


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_random_values_as_a_config_and_as_edits(model_type):
    rng, counted = random.Random(model_type), []
    for turn in range(40):
        config = draw(rng, family_of(model_type)) | {"model_type": model_type}
        with suppress(InputError):
            model = ModelEntry.read(config).build("edited") if turn % 2 else flopslib.load(config)
            counted.append(model.train_flops([777]))
            side = (tower := model.architecture.vision) and (tower.side or tower.merge)
            images = [(1, side, side)] if side else []
            counted.append(model.train_flops([9001], images=images, lora=LoRA(2), mtp_layers=1, convention="megatron"))
    assert all(type(flops) is int and flops > 0 for flops in counted)


def nested_aliases(level):
    lines = [f"a{depth + 1}: &a{depth + 1} {level.replace('*a', f'*a{depth}')}" for depth in range(40)]
    return "\n".join(["model_type: qwen3", "a0: &a0 {x: 1}", *lines, "layer_types: *a40"])


def config(model_type, **keys):
    return json.dumps({"model_type": model_type, **keys})


CAPPED = """
import resource, sys, flopslib
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for name in sys.argv[1:]:
    try:
        flopslib.load(name)
    except flopslib.InputError as error:
        print(error)
"""
PAST_THE_LIMITS = {
    "lists.yaml": (nested_aliases("[*a, *a, *a]"), "over 100,000 values"),
    "merges.yaml": (nested_aliases("{<<: [*a, *a, *a]}"), "over 100,000 values"),
    "cycle.yaml": ("model_type: qwen3\nlayer_types: &a [*a]", "over 100,000 values"),
    "deep.yaml": ("[" * 100_000, "nested too deeply"),
    "deep.json": ('{"a":' * 100_000, "nested too deeply"),
    "layers.json": (config("llama", num_hidden_layers=10**9), "10000"),
    "tower.json": (config("qwen3_vl", vision_config={"depth": 10**9}), "10000"),
    "mergers.json": (config("qwen3_vl", vision_config={"deepstack_visual_indexes": [1] * 10**5}), "at most 10,000"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    for name, (text, _) in PAST_THE_LIMITS.items():
        (tmp_path / name).write_text(text)
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(2**31)
    command = [sys.executable, "-c", CAPPED, *PAST_THE_LIMITS, "huge.json"]
    messages = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.splitlines()
    for message, cause in zip(messages, [*(cause for _, cause in PAST_THE_LIMITS.values()), "over 16 MB"], strict=True):
        assert cause in message
