"""Runs that are killed, starved of disk or started twice, and runs on other launchers."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from filelock import FileLock

from flopslib import InputError
from sweep import cli
from sweep.store import open_run

GRID = ["model=qwen3-8b,mixtral-8x7b", "batch.size=range(16,528,16)", "hardware=h100-sxm,b200", "parallel=fsdp"]
GRID += ["parallel.devices=16"]
SHARDED = [*GRID, "hydra.sweeper.shard_size=16"]
COMMAND = [sys.executable, "-m", "sweep"]


@pytest.fixture
def assert_undisturbed(run_sweep, tables):
    expected = tables(run_sweep(*GRID).folder)

    def check(folder):
        for found, wanted in zip(tables(folder), expected, strict=True):
            pd.testing.assert_frame_equal(found, wanted, rtol=1e-12)

    return check


def staged(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob(".work/points/*")}


def test_killed_runs_resume_and_do_only_what_is_missing(assert_undisturbed, tmp_path):
    folder, moments = tmp_path / "killed", random.Random(7)
    arguments = [*SHARDED, f"hydra.sweep.dir={folder}"]
    for parts in (0, 1, 3):
        process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL)
        while process.poll() is None and not (folder.exists() and len(staged(folder)) >= parts):
            time.sleep(0.002)
        time.sleep(moments.uniform(0, 0.05))
        process.kill()
        process.wait()
        assert not (folder / "points.parquet").exists()
        with pytest.raises(InputError, match=r"incomplete|not a run"):
            open_run(folder)
    done = staged(folder)
    assert cli.main(arguments) == 0
    assert all((folder / "points.parquet" / name).stat().st_mtime_ns == written for name, written in done.items())
    assert_undisturbed(folder)


def test_a_killed_worker_is_reported_and_resumed(tables, write, tmp_path):
    pytest.importorskip("hydra_plugins.hydra_joblib_launcher")
    fuse = write("fuse", "")
    code = f"import os\ndef flops(batch_size):\n    if batch_size == 3 and os.path.exists({str(fuse)!r}):\n"
    write("mine.py", code + f"        os.kill(os.getpid(), {int(signal.SIGKILL)})\n    return 10**15\n")
    command = [*COMMAND, "model.flops_function=mine.py:flops", "batch.size=1,2,3,4", "hydra.sweeper.shard_size=1"]
    command += ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "hydra.sweep.dir=run"]
    first = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert first.returncode == 2
    assert "shards are missing" in first.stderr
    assert not (tmp_path / "run/points.parquet").exists()
    fuse.unlink()
    subprocess.run(command, cwd=tmp_path, check=True)
    assert list(tables(tmp_path / "run")[0].global_batch) == [1, 2, 3, 4]


def test_a_full_disk_leaves_no_table_and_resumes(assert_undisturbed, tmp_path):
    resource = pytest.importorskip("resource")
    arguments = [*SHARDED, f"hydra.sweep.dir={tmp_path / 'full'}"]

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    quiet = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([*COMMAND, *arguments], preexec_fn=no_room, capture_output=True, text=True, env=quiet)
    assert done.returncode == 2
    assert "File too large" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list((tmp_path / "full").glob("*.parquet"))
    assert cli.main(arguments) == 0
    assert_undisturbed(tmp_path / "full")


def test_a_lost_part_is_named_and_made_again(run_sweep, assert_undisturbed):
    run = run_sweep(*SHARDED)
    run.parts("layers")[2].unlink()
    with pytest.raises(InputError, match="lacks 1 of 8 parts"):
        open_run(run.folder)
    assert cli.main([*SHARDED, f"hydra.sweep.dir={run.folder}"]) == 0
    assert_undisturbed(run.folder)


def test_a_folder_in_use_is_never_written_to(run_sweep, write, capsys):
    def contents(folder):
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}

    config = write("config.json", '{"model_type": "llama"}')
    mine, run = write("mine/notes.txt", "keep").parent, run_sweep("model=hf", "model.path=config.json").folder
    before = contents(mine), contents(run)
    same = ["model=hf", "model.path=config.json", f"hydra.sweep.dir={run}"]
    with FileLock(run / ".lock"):
        assert cli.main(same) == 2
    assert cli.main([f"hydra.sweep.dir={mine}"]) == 2
    assert cli.main([*same, "batch.size=8"]) == 2
    config.write_text('{"model_type": "llama", "num_hidden_layers": 2}')
    assert cli.main(same) == 2
    causes = ["Another run", "other files", "a different run", "a different run"]
    assert all(cause in line for cause, line in zip(causes, capsys.readouterr().err.splitlines(), strict=True))
    assert (contents(mine), contents(run)) == before


def test_runs_that_start_together_get_folders_of_their_own(tables, tmp_path):
    processes = [subprocess.Popen([*COMMAND, f"batch.size={size}"], cwd=tmp_path) for size in (8, 16)]
    assert [process.wait() for process in processes] == [0, 0]
    assert sorted(tables(folder)[0].global_batch.item() for folder in tmp_path.glob("outputs/*")) == [8, 16]


def test_a_newer_format_is_refused_by_name(run_sweep):
    run = run_sweep()
    (run.folder / "run.json").write_text(json.dumps(run.manifest | {"format": 2}))
    with pytest.raises(InputError, match="has run format 2"):
        open_run(run.folder)


@pytest.mark.parametrize(
    ("plugin", "settings"),
    [
        ("joblib", ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]),
        ("submitit", ["hydra/launcher=submitit_local"]),
        (
            "ray",
            [
                "hydra/launcher=ray",
                "+hydra.launcher.ray.init.num_cpus=2",
                "+hydra.launcher.ray.init.include_dashboard=false",
            ],
        ),
    ],
)
def test_launchers_write_the_same_tables(assert_undisturbed, tmp_path, plugin, settings):
    pytest.importorskip(f"hydra_plugins.hydra_{plugin}_launcher")
    (tmp_path / "conf").mkdir()
    arguments = [*GRID, "--config-dir=conf", "hydra.sweeper.shard_size=70", *settings, "hydra.sweep.dir=launched"]
    # Keep Ray on the loopback. Without this file at home it asks cloud metadata services where it runs.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    local = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    subprocess.run([*COMMAND, *arguments], cwd=tmp_path, check=True, env=os.environ | local)
    assert_undisturbed(tmp_path / "launched")


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda part: part.astype({"count": float}), 0),
        (lambda part: part.drop(columns="component"), 2),
        (lambda part: part.assign(train_flops="many"), 2),
        (lambda part: part.assign(layers="x-y"), 2),
    ],
)
def test_a_part_that_was_saved_again_is_read_or_refused(run_sweep, change, status):
    run, baseline = run_sweep(), run_sweep()
    [part] = run.parts("layers")
    change(pd.read_parquet(part)).to_parquet(part)
    assert cli.main(["check", str(run.folder), "--baseline", str(baseline.folder)]) == status
