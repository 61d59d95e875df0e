"""Time flopslib beside its peers, and print the table of docs/speed.md.

python benchmarks/run.py [PART ...], where a part is one of `PARTS`; by default all.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import counting
import layouts

from flopslib.catalogue import CONF

SWEEP = [sys.executable, "-m", "sweep"]
HYDRA_APP = """
import hydra
import pandas

@hydra.main(version_base="1.3", config_path={path!r}, config_name={name!r})
def task(config):
    pass

task()
"""
# Dense, MoE, hybrid and windowed models, on ten devices.
MODELS = "model=" + ",".join(
    [
        *("llama-3.1-8b", "llama-3.1-70b", "qwen3-0.6b", "gemma-3-27b", "mixtral-8x7b"),
        *("qwen3-30b-a3b", "qwen3-next-80b-a3b", "qwen3.5-35b-a3b", "gpt-oss-120b", "deepseek-v3"),
    ]
)
DEVICES = "hardware=a100-sxm-80gb,h100-sxm,h200-sxm,b200,b300,gb200,gb300,mi300x,mi355x,tpu-v5p"
FIXED_LAYOUT = ["parallel=fsdp", "parallel.devices=256"]

Row = tuple[str, str, str, str, str]


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def timed(*command: str, repeats: int = 1) -> Timing:
    """The best wall time and the peak memory of a whole process."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"Failed: {' '.join(command)}")
        timings.append(Timing(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(timings)


def grid(points: int) -> list[str]:
    batches = points // 10_000
    return [MODELS, DEVICES, "sequence.length=range(1k,101k,1k)", f"batch.size=range(256,{256 * (batches + 1)},256)"]


def hydra_app(path: str | None, name: str | None) -> list[str]:
    Path("app.py").write_text(HYDRA_APP.format(path=path, name=name))
    return [sys.executable, "app.py"]


@cache
def stock_seconds_per_point() -> float:
    """Hydra's own sweeper on our config with a task that does nothing, without its start-up."""
    app = [*hydra_app(str(CONF), "flopslib"), "-m", "hydra/sweeper=basic", "hydra.sweep.dir=stock", MODELS]
    return (timed(*app, DEVICES).seconds - timed(*app).seconds) / 90


def peers() -> Iterator[Row]:
    for rows in (counting.rows, layouts.rows):
        # The peak memory of later commands would include whatever the peers load into this process.
        with ProcessPoolExecutor(1) as apart:
            found = apart.submit(rows).result()
        for work, races in groupby(found, itemgetter(0)):
            _, names, ours, theirs = zip(*races, strict=True)
            ratios = (f"{other / own:,.1f}x" for own, other in zip(ours, theirs, strict=True))
            yield work, duration(min(ours)), ", ".join(names), ", ".join(map(duration, theirs)), ", ".join(ratios)


def sweeps() -> Iterator[Row]:
    stock = stock_seconds_per_point()
    for label, options, sizes in (
        ("fixed layout", FIXED_LAYOUT, (10**5, 10**6, 10**7)),
        ("`search=quick`", ["search=quick"], (10**5, 10**6, 10**7)),
        ("`search=exact`", ["search=exact"], (10**5,)),
    ):
        for points in sizes:
            ours = timed(*SWEEP, *grid(points), *options)
            ratio = f"{stock * points / ours.seconds:,.0f}x"
            yield f"sweep of {points:,} points, {label}", str(ours), "stock Hydra", f"{1 / stock:.1f} points/s", ratio


def start_up() -> Iterator[Row]:
    count = "import flopslib; flopslib.load('qwen3-next-80b-a3b').train_flops([4096])"
    pandas = "`import pandas`", timed(sys.executable, "-c", "import pandas", repeats=7)
    empty = "empty Hydra app with pandas", timed(*hydra_app(None, None), repeats=7)
    for work, command, (peer, theirs) in (
        ("import, load and one count, cold", [sys.executable, "-c", count], pandas),
        ("`sweep`, one point", SWEEP, empty),
        ("`sweep list`", [*SWEEP, "list"], empty),
    ):
        ours = timed(*command, repeats=7).seconds
        yield work, duration(ours), peer, duration(theirs.seconds), f"{theirs.seconds / ours:.2f}x"


def commands() -> Iterator[Row]:
    line = " iteration {}/9999999 | consumed samples: {} | elapsed time per iteration (ms): 9100.{} | "
    line += "learning rate: 3.0E-04 | global batch size: 128 | lm loss: 2.1E+00 |\n"
    for name, steps in (("small.log", 100), ("large.log", 1_000_000)):
        with Path(name).open("w") as log:
            log.writelines(line.format(step, 128 * step, step % 10) for step in range(1, steps + 1))
    setup = ["--model", "llama-3.1-8b", "--hardware", "h100-sxm", "--devices", "16", "--seq-len", "8192"]
    timed(*SWEEP, *grid(10**6), *FIXED_LAYOUT, "hydra.sweep.dir=large")
    layouts = [f"parallel.{key}=1,2,4,8" for key in ("tp", "pp", "cp", "ep", "micro_batch")]
    for work, arguments in {
        "`experiment=families`": ["experiment=families"],
        "`experiment=nightly`": ["experiment=nightly", "hydra.sweep.dir=small"],
        "sweep of 5,000 lengths": ["sequence.length=range(16,80016,16)"],
        "sweep of 2,000 edited models": ["model=qwen3-30b-a3b", "model.moe_intermediate_size=range(8,16008,8)"],
        "sweep of 5,120 layouts": ["model=qwen3-30b-a3b", "parallel=megatron", *layouts, "parallel.vp=1,2,3,4,6"],
        "`explain`, 0.6B dense": ["explain", "qwen3-0.6b"],
        "`explain`, DeepSeek-V4-Pro": ["explain", "deepseek-v4-pro"],
        "`measure`, 100 steps": ["measure", "small.log", *setup],
        "`measure`, a million steps": ["measure", "large.log", *setup],
        "`report`, the nightly run": ["report", "small"],
        "`report`, a million points": ["report", "large"],
        "`check` against a baseline, the nightly run": ["check", "small", "--baseline", "small"],
        "`check` against a baseline, a million points": ["check", "large", "--baseline", "large"],
    }.items():
        yield work, str(timed(*SWEEP, *arguments)), "", "", ""


PARTS: dict[str, Callable[[], Iterator[Row]]] = {
    "peers": peers,
    "sweeps": sweeps,
    "start-up": start_up,
    "commands": commands,
}


def main() -> None:
    print("| work | flopslib | beside | theirs | we are quicker by |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in sys.argv[1:] or PARTS:
            for row in PARTS[part]():
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
