"""Metrics files and tables, and the command. The runs do 64 sequences of 4096 tokens in 4 s on 8 devices."""

import json

import pandas as pd
import pytest
import tensorboardX

from flopslib import InputError
from sweep.cli import main
from sweep.setups import measured_runs

TOKENS, RATE = 64 * 4096, 8192
SIZES = {"devices": 8, "seq_len": 4096, "global_batch": 64}
STEPS = range(1, 11)
RUNS = "id,model,hardware,devices,precision,seq_len,global_batch,tp,step_time_s,tokens_per_s_per_device\n"
RUNS += "a,llama-3.1-8b,NVIDIA H200,8,fp8,4096,64,1,4,\nb,qwen3-8b,b200,,,4096,,,,8192\n"


def state(rows, **top):
    return json.dumps({"log_history": rows, "save_steps": 500} | top, indent=1)


def totals(step, since=0):
    return {
        "loss": float("nan"),
        "step": step,
        "num_input_tokens_seen": step * TOKENS,
        "train_runtime": 30.5 + 4 * (step - since),
    }


SUMMARY = {
    "train_loss": 2,
    "step": 100,
    "train_runtime": 400.0,
    "train_samples_per_second": 16.0,
    "train_steps_per_second": 0.25,
}
FILES = {
    "verl.jsonl": [
        json.dumps({"step": n, "data": {"timing_s/update_actor": 4, "perf/total_num_tokens": TOKENS, "x": None}})
        for n in STEPS
    ],
    "maxtext.txt": [
        json.dumps(row)
        for n in STEPS
        for row in (
            {"perf/step_time_seconds": 4, "perf/per_device_tokens_per_sec": RATE, "step": float(n)},
            {"eval/loss": 1, "step": 0.0},
        )
    ],
    "maxtext_ramp_up.txt": [
        *(json.dumps({"perf/step_time_seconds": 1, "step": n - 1}) for n in range(1, 21)),
        *(
            json.dumps({"perf/step_time_seconds": 4, "perf/per_device_tokens_per_sec": RATE, "step": 19 + n})
            for n in STEPS
        ),
    ],
    "trainer_state.json": state(
        [*map(totals, STEPS), {"eval_loss": 1, "step": 10}, *(totals(n, 10) for n in range(11, 20)), SUMMARY]
    ),
    "default_state.json": state([{"loss": 2, "step": 50}, SUMMARY]),
    "resumed_state.json": state([SUMMARY | {"step": 300, "num_input_tokens_seen": 300 * TOKENS}], max_steps=300),
    "trainer_log.jsonl": [
        json.dumps({"current_steps": n * 10, "loss": 2, "elapsed_time": f"0:{n * 40 // 60:02}:{n * 40 % 60:02}"})
        for n in STEPS
    ],
    "logging.jsonl": [
        *(
            json.dumps({"loss": 2, "global_step/max_steps": f"{30 + 15 * n}/900", "elapsed_time": f"{n}m 30s"})
            for n in STEPS
        ),
        json.dumps({"last_model_checkpoint": "checkpoint-180", "log_history": []}),
    ],
    "chart.csv": [
        '\ufeff"Step","a - b - iteration-time","a - b - iteration-time__MAX"',
        *(f'"{n}","4","9"' for n in STEPS),
    ],
    "saved_again.csv": ["Export", "STEP;Group: x - Throughput(tps)", *(f"{n};8.192,0" for n in STEPS), ";"],
    "by_optimizer_step.csv": [
        "train/global_step,r - _step,r - train/train_runtime",
        *(f"{5 * n},{n},{20 * n}" for n in STEPS),
    ],
    "by_call.csv": [
        "Step,r - train/train_runtime,r - train/num_input_tokens_seen",
        *(f"{n},{20 * n},{5 * n * TOKENS}" for n in STEPS),
    ],
    "mean_rate.csv": [
        "Step,r - train/train_tokens_per_second",
        *(f"{n - 1},{n * TOKENS / (30 + 4 * n)}" for n in STEPS),
    ],
    "history.csv": [",_step,_timestamp,train/global_tokens", *(f"{n},{n},{1e9 + 0.5 + 4 * n},{TOKENS}" for n in STEPS)],
    "restarted_history.csv": [
        "_step,_timestamp,train/global_tokens",
        *(f"{n},{1e9 + 0.5 + 7 * n},{TOKENS}" for n in range(40)),
        *(f"{n},{1e9 + 900.5 + 4 * n},{TOKENS}" for n in range(30, 45)),
    ],
    "ramp_up.csv": ["Step,r - iteration-time", *(f"{n},{(1.1, 2.2, 3.3, 4)[n // 10]}" for n in range(40))],
    "run-x-tag-perf_step_time_seconds.csv": ["Wall time,Step,Value", *(f"{n},{n},4" for n in STEPS)],
}


@pytest.mark.parametrize("name", FILES)
def test_every_file_gives_the_runs_speed(one, name):
    assert one(FILES[name], name, **SIZES).speed.rate == pytest.approx(RATE)


def test_a_summary_says_what_its_time_includes(one):
    result = one(FILES["default_state.json"], devices=8, seq_len=4096)
    assert result.speed.global_batch == 64
    assert "includes start-up" in result.notes[0]


def test_an_older_summary_after_an_early_stop_counts_the_steps_that_ran(one):
    planned = {"train_samples_per_second": 160.0, "train_steps_per_second": 2.5}
    speed = one(state([SUMMARY | planned], max_steps=1000), "state.json", devices=8, seq_len=4096).speed
    assert (speed.rate, speed.global_batch) == (RATE, 64)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("state.json", state([{"loss": 2, "step": 50}]), "no step time.*include_num_input_tokens_seen"),
        ("state.json", state([totals(1)])[:-9], "not valid JSON"),
        ("a.csv", ["Step,r - tflops", "1,400"], "no step time"),
        ("a.csv", ["Step,r - train/train_runtime", *(f"{n},{20 * n}" for n in STEPS)], "train/global_step"),
        ("a.csv", ["Wall time,Step,Value", "1,1,4"], "--metric"),
        ("a.csv", "x,y\n1,2\n", "step_time_s"),
        ("a.csv", "model,step_time_s\nqwen3-8b,fast\n", "step_time_s is 'fast'"),
        ("a.csv", "model,step_time_ms\nqwen3-8b,4000\n", "one of step_time_s"),
        ("a.csv", "model,dtype,step_time_s\nqwen3-8b,fp8,4\n", "'dtype', and none named 'precision'"),
        ("a.csv", "model,step_time_s,mfu_source\nqwen3-8b,4,predicted\n", "prediction"),
    ],
)
def test_a_refusal_names_the_cause(one, name, content, cause):
    with pytest.raises(InputError, match=cause):
        one(content, name, **SIZES)


def test_a_download_takes_its_metric_from_the_option(one):
    lines = ["Wall time,Step,Value", *(f"{n},{n},4000" for n in STEPS)]
    assert one(lines, "a.csv", metric="step_time_ms", **SIZES).speed.rate == RATE


def test_a_chart_has_a_run_for_each_name(write, measured):
    lines = ["Step,a - iteration-time,b - iteration-time", *(f"{n},4,{8 if n % 2 else ''}" for n in range(20))]
    assert [result.speed.rate for result in measured(write(lines, "a.csv"), **SIZES)] == [RATE, RATE / 2]


def events(folder, suffix, scalars, first=1, last=10, pace=4):
    writer = tensorboardX.SummaryWriter(str(folder), filename_suffix=suffix)
    for step in range(first, last + 1):
        for tag, value in scalars.items():
            writer.add_scalar(tag, value, step * (64 if "vs samples" in tag else 1), walltime=1e9 + 0.5 + pace * step)
    writer.close()


def test_event_files_of_a_folder_are_launches_and_may_be_cut(tmp_path, measured):
    events(tmp_path, ".0", {"iteration-time": 7, "batch-size": 64, "world-size": 4}, last=40)
    events(
        tmp_path, ".1", {"batch-size": 64, "batch-size vs samples": 64, "world-size": 8, "iteration-time": 4}, 31, 40
    )
    last = max(tmp_path.iterdir())
    last.write_bytes(last.read_bytes()[:-7])
    (result,) = measured(tmp_path, seq_len=4096)
    assert (result.speed.rate, result.history.restarts, result.trainer) == (RATE, 1, "megatron")


def test_time_stamps_stand_in_for_a_missing_time(tmp_path, measured):
    events(tmp_path, "", {"train/global_tokens": TOKENS, "train/mfu": 0.4})
    assert measured(tmp_path, devices=8, seq_len=4096)[0].speed.rate == RATE


def test_an_evaluation_after_training_is_no_restart(tmp_path, measured):
    events(tmp_path, ".0", {"train/loss": 2})
    events(tmp_path, ".1", {"eval/runtime": 9}, first=10)
    (result,) = measured(tmp_path, **SIZES)
    assert (result.history.restarts, len(result.steady.records)) == (0, 7)


def test_a_folder_of_event_files_without_a_time_is_left_out(tmp_path):
    events(tmp_path / "train", "", {"iteration-time": 4})
    events(tmp_path / "validation", "", {"accuracy": 1})
    sizes = ["--devices=8", "--seq-len=4096", "--global-batch=64", f"--output={tmp_path / 'run'}"]
    assert main(["measure", str(tmp_path), "--model=qwen3-8b", "--hardware=b200", *sizes]) == 0


def test_real_lengths_lower_the_attention(one):
    full, packed = (one(FILES["chart.csv"], "a.csv", lengths=lengths, **SIZES) for lengths in ((), (1024,) * 4))
    assert (full.mfu - packed.mfu) * 989e12 == pytest.approx(6 * 32 * 4096 * 3072 * RATE)


def test_the_users_peak_is_used(one):
    usual, own = (
        one(FILES["chart.csv"], "a.csv", **SIZES, **device) for device in ({}, {"hardware": None, "peak_tflops": 500})
    )
    assert own.mfu * 500 == pytest.approx(usual.mfu * 989)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_command_prints_json_alone_and_stores_a_run(write, tmp_path, capsys, suffix):
    pd.read_csv(write(RUNS, "runs.csv")).to_parquet(tmp_path / "runs.parquet")
    assert main(["measure", str(tmp_path / f"runs{suffix}"), "--json", "--output", str(tmp_path / "run")]) == 0
    printed = json.loads(capsys.readouterr().out)
    points, layers = (pd.read_parquet(tmp_path / "run" / f"{name}.parquet") for name in ("points", "layers"))
    assert list(printed[0]) == list(points)
    assert [run["tokens_per_s_per_device"] for run in printed] == list(points.tokens_per_s_per_device) == [RATE, RATE]
    assert set(points.mfu_source) == {"measured"}
    assert list(points.peak_tflops) == [1979, 2250]
    assert 0 < printed[0]["predicted_mfu"] < 1
    assert (layers["count"] * layers.train_flops).sum() == pytest.approx(points.train_flops[0])
    assert (tmp_path / "run" / "report.html").exists()


def test_a_measured_runs_points_are_a_table_of_set_ups(write, tmp_path):
    table = "framework,model,hardware,devices,seq_len,global_batch,step_time_s\ntorchtitan,qwen3-8b,b200,8,4096,64,4\n"
    assert main(["measure", str(write(table, "runs.csv")), "--output", str(tmp_path / "run")]) == 0
    (stored,), rates, _ = measured_runs(tmp_path / "run" / "points.parquet")
    (typed,), _, _ = measured_runs(tmp_path / "runs.csv")
    assert (rates, stored.machine) == ([RATE], typed.machine)


def test_a_rank_alone_means_lora_to_every_command(write, measured):
    path = write("lora_rank,task,model,hardware,devices,seq_len,tokens_per_s_per_device\n", "runs.csv")
    rows = (f"{cells},qwen3-8b,b200,8,4096,8192\n" for cells in ("8,", "0,sft", ",lora"))
    path.write_text(path.read_text() + "".join(rows))
    for recipes in ([run.recipe for run in measured_runs(path)[0]], [run.sample.recipe for run in measured(path)]):
        assert [recipe.lora and recipe.lora.rank for recipe in recipes] == [8, None, 16]


def test_one_bad_row_costs_no_other(write, tmp_path, capsys):
    path = write(RUNS + "c,qwen3-8b,h100-sxm,8,,4096,64,,1,\nd,qwen3-8b,H100,8,,4096,64,,4,\n", "runs.csv")
    assert main(["measure", str(path), "--output", str(tmp_path / "run")]) == 2
    printed = capsys.readouterr()
    assert "above the peak" in printed.out
    assert "line 5 (d)" in printed.err
    assert len(pd.read_parquet(tmp_path / "run" / "points.parquet")) == 3


def test_a_table_of_steps_gives_its_own_settings(one):
    rows = ["step,step_time_s,Precision", *(f"{n},4,fp8" for n in STEPS)]
    assert one(rows, "steps.csv", devices=8, seq_len=4096, global_batch=64).peak_tflops == 1979
    with pytest.raises(InputError, match="holds one run, but its precision is fp8 and bf16"):
        one([*rows, "99,4,bf16"], "steps.csv")
