"""Each page's Python examples and `sweep` commands run as written, in order, in a folder with a user's files."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from tensorboardX import SummaryWriter

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
STEPS = range(1, 9)

SIZES = {"hidden_size": 512, "num_attention_heads": 8, "num_hidden_layers": 2}
MEGATRON = [
    "using world size: 8, data-parallel size: 8",
    "  seq_length ........................ 4096",
    *(f"iteration {n}/9 | elapsed time per iteration (ms): 4000.0 | global batch size: 64 |" for n in STEPS),
]
VERL = "prompt_length/mean:96 - response_length/mean:4000 - timing_s/update_actor:40 - timing_s/step:80"
VERL += " - perf/total_num_tokens:262144 - perf/throughput:409.6"
FILES = {
    "config.json": [json.dumps({"model_type": "llama"} | SIZES)],
    "train.log": MEGATRON,
    "megatron.log": MEGATRON,
    "verl.log": ["{'actor_rollout_ref': {'model': {'path': 'Qwen/Qwen3-8B'}}}", *(f"step:{n} - {VERL}" for n in STEPS)],
    "wandb.csv": ["Step,run - iteration-time", *(f"{n},4" for n in STEPS)],
    "setups.csv": ["model,hardware", "qwen3-8b,b200"],
    "runs.csv": ["model,hardware,devices,seq_len,tokens_per_s_per_device", "qwen3-8b,h100-sxm,8,4096,9000"],
}


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE))


def commands(page):
    """Without those that install or commit."""
    lines = blocks(page, "sh").replace("\\\n", "").splitlines()
    runnable = (line for line in lines if line.startswith(("sweep ", "run=")))
    return [line for line in runnable if find_spec("torch") or not line.startswith("sweep verify")]


@pytest.fixture
def run(tmp_path):
    for name, lines in FILES.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    with SummaryWriter(str(tmp_path / "tb")) as events:
        for step in STEPS:
            events.add_scalar("iteration-time", 4, step)
    shutil.copytree(ROOT / "baselines", tmp_path / "baselines")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(*command):
        environment = os.environ | {"PATH": path, "COLUMNS": "80"}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout[-1000:] + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=lambda page: page.name)
def test_examples_run(page, run):
    run(sys.executable, "-c", blocks(page, "python"))
    run("bash", "-c", "\n".join(f"{{ {line}\n}} || exit" for line in commands(page)))


def test_the_readme_shows_real_output(run):
    command, *shown, _ = blocks(ROOT / "README.md", "console").splitlines()
    *printed, _ = run(*command.split()[1:]).splitlines()
    assert [line.rstrip() for line in printed] == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
