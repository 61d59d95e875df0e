"""Input past a limit is refused before it costs anything: here, under a cap on memory and CPU time."""

import json
import os
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")
MEMORY, CPU_SECONDS = 2**30, 30
NESTED = "[" * 100_000 + "]" * 100_000
FROM_FILE = ["model=hf", "model.path=config.json"]


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@pytest.mark.parametrize(
    ("arguments", "config", "cause"),
    [
        (["sequence.length=range(1,1000000000000)"], None, "1,000,000 values"),
        (["sequence.length=range(1,20000)", "batch.size=range(1,20000)"], None, "limit is 100,000,000"),
        (["sequence.length=range(1,400)", "batch.size=range(1,400)", "hydra.sweeper.shard_size=1"], None, "jobs"),
        (FROM_FILE, lambda: json.dumps({"model_type": "llama", "num_hidden_layers": 10**9}), "10000"),
        (FROM_FILE, lambda: json.dumps({"model_type": "llama", "notes": "x" * 20_000_000}), "16 MB"),
        (FROM_FILE, lambda: f'{{"model_type": "llama", "notes": {NESTED}}}', "nest"),
    ],
)
def test_a_refusal_is_quick_and_small(arguments, config, cause, write, tmp_path):
    if config:
        write("config.json", config())
    done = subprocess.run(
        [sys.executable, "-m", "sweep", *arguments],
        cwd=tmp_path,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        preexec_fn=capped,
        capture_output=True,
        text=True,
    )
    (message,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert cause in message
    assert not (tmp_path / "outputs").exists()
