"""Made-up runs in the trainers' line formats. Most do 64 sequences of 4096 tokens in 4 s on 8 devices."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from flopslib import InputError, config_files
from sweep.logs import history, text
from sweep.logs.comparison import way_to_logged
from sweep.logs.stored import point_of

RATE = 64 * 4096 / 4 / 8


def seconds(step, first=1, usual=4.0):
    return 40.0 if step == first else usual


def megatron_header(devices=8, **changes):
    dump = {"encoder_seq_length": 512, "fp8": None, "global_batch_size": 64, "seq_length": 4096} | changes
    return [
        f"using world size: {devices}, data-parallel size: {devices}",
        *(f"  {k} {'.' * 30} {v}" for k, v in dump.items()),
    ]


def megatron_steps(first, last, usual=4.0, batch=64, extra="throughput per GPU (TFLOP/s/GPU): 394.9 | "):
    return [
        f" [2026-01-01 00:00:00] iteration {step:8}/     900 | consumed samples: {step * batch:12} | elapsed time per "
        f"iteration (ms): {seconds(step, first, usual) * 1000:.1f} | {extra}learning rate: 1.000000E-05 | "
        f"global batch size: {batch:5} | lm loss: 2.0E+00 | number of nan iterations:   0 |"
        for step in range(first, last + 1)
    ]


def bridge(form="990.9MODEL_"):
    summary = ["Configuration Summary (Non-Default Values vs Megatron Core)", "[model] Non-default values:"]
    summary += ["  fp8: hybrid  (Mcore default: None)", "[train]:", "  global_batch_size: 64", "  seq_length: 4096"]
    return summary + [f"Step Time : {seconds(n):.2f}s GPU utilization: {form}TFLOP/s/GPU" for n in range(1, 11)]


def nemo(first=0, last=9, usual=4.0, extra=""):
    return [
        f"Training epoch 0, iteration {step}/99 | lr: 1e-05 | global_batch_size: 64 | global_step: {step} | "
        f"train_step_timing in s: {seconds(step, first, usual):.4g}{extra}"
        for step in range(first, last + 1)
    ]


def verl(show=repr, mfu=0.4, epochs=1):
    config = [f"{{'actor_rollout_ref': {{'actor': {{'ppo_epochs': {epochs}}},", " 'model': {'lora_rank': 0,"]
    config += [" 'path': 'Qwen/Qwen3-8B'}},", " 'critic': {'model': {'path': '~/critic'}, 'ppo_epochs': 5}}"]
    lines = ["step:0 - val-core/gsm8k/acc/mean@1:0.5"]
    for step in range(1, 11):
        whole = 30.0 if step == 6 else 20.0
        metrics = {
            "actor/pg_loss": -0.1,
            "perf/mfu/actor": mfu,
            "prompt_length/mean": 96.0,
            "training/global_step": step,
        }
        metrics |= {"response_length/mean": 4000.0, "timing_s/update_actor": seconds(step), "timing_s/step": whole}
        metrics |= {"timing_s/save_checkpoint": 10.0} if step == 6 else {}
        metrics |= {"perf/total_num_tokens": 262144, "perf/throughput": 262144 / whole / 8}
        lines.append(" - ".join([f"step:{step}", *(f"{key}:{show(value)}" for key, value in metrics.items())]))
    return config + lines


def maxtext(rates=True):
    lines = ["Config param gradient_accumulation_steps: 16", "Config param max_target_length: 4096"]
    lines += [
        "Config param model_name: llama3.1-8b",
        "Config param per_device_batch_size: 0.5",
        "Num_devices: 8, shape (8,)",
    ]
    lines += [
        f"[Rampup Batch Size Phase], completed step: {n}, seconds: 1.000, total_weights: 9, loss: 9" for n in range(12)
    ]
    for step in range(12, 20):
        time = {14: 9, 15: 0.1}.get(step, 4)
        rate = f" Tokens/s/device: {32768 / time:.3f}," if rates else ""
        lines += 2 * [
            f"completed step: {step}, seconds: {time:.3f}, TFLOP/s/device: 394.9,{rate} total_weights: 9, loss: 9"
        ]
        lines += ["Completed eval step: 0, seconds: 1.603, running loss=2"] * (step == 13)
    return lines


NEWEST = (
    "Trainer is initialized with 32768 tokens per DP rank, 262144 tokens per train step, maximum context length 4096, x"
)
OLDEST = "Training starts at step 1, with local batch size 8, global batch size 64, sequence length 4096, total steps 9"


def titan(
    mesh="device mesh with parallelism: pp=1, dp_replicate=1, dp_shard=4, cp=1, tp=2, ep=4", sizes=NEWEST, end=None
):
    lines = [f"Building {mesh}", "CUDA capacity: NVIDIA H200 with 139.72GiB memory", sizes]
    lines.append("\x1b[34mModel llama3 8B \x1b[31msize: 8,030,261,248 total parameters\x1b[39m")
    for step in (1, *range(10, 100, 10)):
        rates = end or "tps: 8,192  \x1b[36mtflops: 421.70  \x1b[35mmfu: 42.64%"
        lines.append(
            f"\x1b[31mstep: {step:2}  \x1b[32mloss: -1.0  \x1b[38;2;54;234;195mmemory: 6GiB(7%)  \x1b[34m{rates}"
        )
        lines += ["Saving the checkpoint.", "validate step: 50  loss:  2.0  memory: 1GiB(1%)  tps: 99,999"] * (
            step == 50
        )
    return lines


def trainer(usual=4.0, version=5, rows=True, steps=80, start=0):
    lines = ["***** Running training *****", "  Instantaneous batch size per device = 2"]
    lines += [
        "  Total train batch size (w. parallel, distributed & accumulation) = 64",
        "  Gradient Accumulation steps = 4",
    ]
    lines, now = [*lines, f"  Total optimization steps = {steps:,}"], 30.3 + start
    for step in range(1, steps + 1):
        now += usual
        clock = f"{now // 3600:.0f}:" * (now >= 3600) + f"{now // 60 % 60:02.0f}:{int(now % 60):02}"
        lines.append(f"\r{step * 100 // steps:3}%|██  | {step}/{steps} [{clock}<00:10,  1.00s/it]")
        if rows and step % 5 == 0:
            counted = f"'2', 'num_input_tokens_seen': {step * 262144}, 'train_runtime': '{now:.4g}'"
            lines.append(f"{{'loss': {counted if version == 5 else 2.0}}}")
        if step % 25 == 0:
            lines, now = [*lines, "\r100%|████| 7/7 [00:50<00:00,  7.1s/it]\x1b[A", "{'eval_loss': 2.0}"], now + 50.137
    return lines


SIZES = {"devices": 8, "seq_len": 4096}
LOGS = {
    "megatron": (megatron_header() + megatron_steps(1, 10), {}),
    "megatron 2023": (megatron_header() + megatron_steps(1, 10, extra=""), {}),
    "bridge": (bridge(), {"devices": 8}),
    "bridge 2025": (bridge("528.1 "), {"devices": 8}),
    "nemo": (nemo(), SIZES),
    "nemo with rates": (nemo(extra=" | TFLOPS_per_GPU: 1.775e+03 | tokens_per_sec_per_gpu: 8.192e+03"), {"devices": 8}),
    "automodel": (
        [f"step {n} | epoch 0 | loss 2 | tps 65536.00(16384.00/gpu) | x" for n in range(9)],  # With tp=2.
        SIZES | {"global_batch": 64},
    ),
    "verl": (verl(), {}),
    "verl on numpy 2": (verl(lambda value: f"np.float64({value})"), {}),
    "verl with three decimals": (verl(lambda value: f"{value:.3f}"), {}),
    "maxtext": (maxtext(), {}),
    "older maxtext": (maxtext(rates=False), {}),
    "torchtitan": (titan(), {}),
    "torchtitan 2024": (titan("2-D device mesh with ['dp', 'tp'], [4, 2]", OLDEST, "wps: 8,192  mfu: 42.64%"), {}),
    "trainer 5": (trainer(), {}),
    "trainer 4": (trainer(version=4), {"seq_len": 4096}),
    "trainer without rows": (trainer(rows=False), {"seq_len": 4096}),
}
MANGLINGS = {
    "clean": lambda lines: "\n".join(lines) + "\n",
    "windows": lambda lines: "\ufeff" + "\r\n".join(lines),
    "prefixes": lambda lines: "".join(f"[pod/a/b]  3: \x1b[36m(Task pid=1)\x1b[0m [rank3]:{line}\n" for line in lines),
    "repeated": lambda lines: "".join(f"{line} [repeated 7x across cluster]\n" for line in lines),
    "cut": lambda lines: "\n".join([*lines, lines[-1][:-12]]),
    "noise": lambda lines: "".join(f"NCCL INFO step 3, seconds: 1 | \x00\n{line}\n\n" for line in lines),
}


@pytest.mark.parametrize("mangling", MANGLINGS)
@pytest.mark.parametrize("name", LOGS)
def test_every_form_gives_the_runs_speed_and_size(one, name, mangling):
    lines, options = LOGS[name]
    speed = one(MANGLINGS[mangling](lines), **options).speed
    assert speed.rate == pytest.approx(RATE, rel=1e-3)
    assert (speed.devices, speed.global_batch, speed.seq_len) == (8, 64, 4096)


def test_the_mfu_is_that_of_the_textbook_formula(one):
    weights = 32 * (2 * 4096 * 4096 + 2 * 4096 * 1024 + 3 * 4096 * 14336) + 4096 * 128256
    per_token = 6 * weights + 6 * 32 * 4096 * 4097
    result = one(megatron_header(fp8="hybrid") + megatron_steps(1, 10))
    assert (result.mfu, result.mfu_bf16) == pytest.approx((per_token * RATE / 1979e12, per_token * RATE / 989e12))


def test_lines_across_the_edge_of_a_block_are_whole(one, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 400)
    assert len(one(LOGS["megatron"][0]).history.records) == 10


def test_a_restart_on_other_devices_is_not_pooled(one):
    before = megatron_header(devices=4) + megatron_steps(1, 40, usual=7)
    result = one(before + megatron_header() + megatron_steps(31, 38))
    assert (result.speed.rate, result.history.restarts) == (RATE, 1)
    assert [record.step for record in result.steady.records] == [34, 35, 36, 37, 38]


def test_a_restart_is_seen_without_any_header(one):
    result = one(nemo(0, 40, usual=8) + nemo(31, 38), **SIZES)
    assert (result.speed.rate, result.history.restarts) == (RATE, 1)


def step_times(times, tflops):
    return [f"Step Time : {time:.2f}s GPU utilization: {tflops}MODEL_TFLOP/s/GPU" for time in times]


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (megatron_steps(1, 40, usual=7, extra="") + megatron_steps(41, 48, extra=""), SIZES),
        (nemo(0, 40, usual=4.8) + nemo(40, 48), SIZES),
        (bridge()[:6] + step_times([1.2] * 20, 330) + step_times([4] * 8, 400), {"devices": 8}),
        (titan(end="tps: 8,700  mfu: 45%")[4:] + titan()[4:-3], SIZES),
    ],
    ids=["no step repeats", "the last step repeats", "a ramp-up without batch sizes", "only the rate differs"],
)
def test_a_change_of_size_that_the_log_does_not_announce_is_not_pooled(one, lines, options):
    assert one(lines, **options).speed.rate == RATE


def nemo_times(times, first=0):
    line = "Training epoch 0, iteration {0}/99 | global_batch_size: 64 | train_step_timing in s: {1} |"
    return [line.format(step, time) for step, time in enumerate(times, first)]


def test_a_slow_end_without_a_restart_is_noted_and_does_not_replace_the_run(one):
    result = one(nemo_times([40] + [4] * 30 + [10] * 6), **SIZES)
    assert (result.speed.rate, len(result.steady.records)) == (RATE, 34)
    assert "2.5 times as long" in result.notes[0]


def test_a_run_that_slows_by_degrees_is_one_phase(one):
    assert one(nemo_times([3 + n / 20 for n in range(-3, 41)]), **SIZES).speed.rate == RATE


def test_a_restart_on_fewer_devices_shows_by_its_slow_start(one):
    assert one(nemo_times([40] + [2] * 30 + [40] + [4] * 8), **SIZES).speed.rate == RATE


@pytest.mark.parametrize(
    ("before", "after"), [([4] * 30, [4.2] * 3), ([3.6, 4, 4.4] * 10, [4.4, 4.9, 4.6])], ids=["slower nodes", "noise"]
)
def test_a_restart_at_about_the_same_speed_is_pooled(one, before, after):
    result = one(nemo_times([40, 5, 5, *before]) + nemo_times([40, 5, 5, *after], 32), **SIZES)
    assert (result.speed.rate, result.history.restarts, len(result.steady.records)) == (RATE, 1, 32)


def test_the_bar_serves_where_every_row_includes_an_evaluation(one):
    lines = trainer(steps=200, rows=False)
    rows = [f"{{'loss': 2.0}}\n{line}" if line.startswith("\r100%|████| 7/7") else line for line in lines]
    assert one(rows, seq_len=4096).speed.rate == pytest.approx(RATE, rel=1e-3)


def test_a_clock_too_coarse_for_the_run_is_noted(one):
    assert "ticks every 1 s" in one(trainer(0.2, version=4), seq_len=4096).notes[0]


def test_a_cut_last_line_does_not_hide_a_change_of_devices(one):
    slower = [line.replace("update_actor:4.0", "update_actor:7.0").replace(":1638.4", ":3276.8") for line in verl()]
    later = [re.sub(r"^step:(\d+)", lambda step: f"step:{int(step[1]) + 10}", line) for line in verl()[4:11]]
    assert one("\n".join([*slower, *later, verl()[-1].replace("step:10", "step:17")[:-25]])).speed.rate == RATE


@pytest.mark.parametrize("lines", [trainer(), [line for line in trainer() if line.startswith("{")]])
def test_running_totals_from_a_node_that_lags_are_no_restart(one, lines):
    rows = "".join(line + "\n" * line.startswith("{") for line in lines[5 * (lines[0][0] == "*") :]).split("\n")
    both = [line for pair in zip([*rows, "", ""], ["", "", *rows], strict=True) for line in pair]
    result = one(both, **SIZES)
    assert (result.speed.rate, result.history.restarts) == (pytest.approx(RATE), 0)


def test_launches_that_are_alike_are_pooled_and_the_later_wins(one):
    result = one(megatron_header() + megatron_steps(1, 10) + megatron_header() + megatron_steps(9, 14))
    assert result.steady.dropped == {"warm-up": [1, 2, 3, 9, 10, 11]}


def test_ramp_up_is_dropped(one):
    result = one(megatron_header() + megatron_steps(1, 20, usual=3, batch=32) + megatron_steps(20, 25)[1:])
    assert (result.speed.rate, len(result.steady.records)) == (RATE, 5)


def test_a_rank_that_lags_or_shares_a_line_is_no_restart(one):
    steps = megatron_steps(1, 20)
    lagging = [line + late for line, late in zip([*steps, "", "", ""], ["", "", "", *steps], strict=True)]
    result = one(megatron_header() + lagging)
    assert (result.history.restarts, len(result.steady.records)) == (0, 17)


def test_a_cut_number_is_no_record(one):
    assert max(one("\n".join(nemo(usual=4.125))[:-3], **SIZES).history.records) == 8


def test_a_cut_number_before_a_line_end_does_not_set_the_device_count(one):
    assert one([*verl()[:-1], verl()[-1][:-3]]).speed.rate == RATE


@pytest.mark.parametrize(
    ("name", "steps"), [("verl", [6]), ("maxtext", [14, 15]), ("torchtitan", [60]), ("trainer 5", [30, 55, 80])]
)
def test_evaluation_and_saving_are_dropped(one, name, steps):
    assert one(LOGS[name][0]).steady.dropped["evaluation or saving"] == steps


@pytest.mark.parametrize("lines", [trainer(0.37, version=4, steps=900), trainer(0.37, steps=900, start=20000)])
def test_a_clock_of_whole_seconds_still_gives_a_short_step(one, lines):
    assert one(lines, seq_len=4096).speed.seconds == pytest.approx(0.37, rel=0.01)


def test_a_trainer_without_its_bar_gives_the_rate_by_its_tokens(one):
    lines = ["Loading shards: 100%|██| 4/4 [00:03<00:00]", *(line for line in trainer() if line.startswith("{"))]
    assert one(lines, **SIZES).speed.rate == pytest.approx(RATE)


def test_megatrons_first_and_last_node_are_one_run(write, measured):
    (result,) = measured(write(megatron_header(), "0.log"), write(megatron_steps(1, 10), "1.log"))
    assert result.speed.rate == RATE


def test_the_first_nodes_settings_hold_for_the_last_launch_only(write, measured):
    first = write(megatron_header(devices=4) + megatron_header(), "0.log")
    (result,) = measured(first, write(megatron_steps(1, 40, usual=7) + megatron_steps(31, 38), "1.log"))
    assert result.speed.rate == RATE


def test_a_long_log_is_sampled(one, monkeypatch):
    monkeypatch.setattr(history, "MOST_RECORDS", 50)
    result = one(nemo(0, 999), **SIZES)
    assert 20 < len(result.history.records) <= 50
    assert result.speed.rate == RATE


def test_model_and_device_come_from_the_log(one):
    result = one(titan(), model=None, hardware=None)
    assert (result.sample.model.name, result.hardware) == ("llama-3-8b", "h200-sxm")
    assert one(verl(), model=None).sample.model.name == "qwen3-8b"
    assert one(titan(end="tps: 8,192  tflops: 1,421.70  mfu: N/A")).precision == "fp8"


def test_a_log_cannot_run_a_models_code(one, write):
    model = write("flops_function: evil.py:run\n", "model.yaml")
    with pytest.raises(InputError, match="needs --model"):
        one([line.replace("Qwen/Qwen3-8B", str(model)) for line in verl()], model=None)


def test_a_model_that_a_log_names_is_read_from_disk_and_never_from_the_hub(one, write, monkeypatch):
    monkeypatch.setattr(config_files, "_download", pytest.fail)
    folder = write('{"model_type": "llama", "num_hidden_layers": 3}', "config.json").parent
    local = one([line.replace("Qwen/Qwen3-8B", str(folder)) for line in verl()], model=None)
    assert len(local.sample.model.architecture.layers) == 3
    with pytest.raises(InputError, match=r"needs --model \(its 'acme/private'"):
        one([line.replace("Qwen/Qwen3-8B", "acme/private") for line in verl()], model=None)


def test_an_option_wins_and_the_conflict_is_shown(one):
    result = one(LOGS["megatron"][0], devices=16)
    assert result.speed.rate == RATE / 2
    assert result.notes == ["--devices 16 is used, but the log says 8."]


def test_exactly_the_missing_options_are_named(one):
    with pytest.raises(InputError, match=r"needs --hardware, --devices, --seq-len\.$"):
        one(nemo(), hardware=None)


def test_a_logged_mfu_of_zero_is_missing(one):
    assert one(verl(mfu=0.0)).logged_mfu is None


def test_ppo_epochs_count_as_training(one):
    assert one(verl(epochs=2)).speed.rate == 2 * RATE


def test_the_mask_explains_torchtitans_figure(one):
    mask, rest = way_to_logged(one(titan()))
    assert mask.tflops == pytest.approx(6 * 32 * 4096 * 4095 * RATE / 1e12)
    assert abs(rest.tflops) < 0.1


@pytest.mark.parametrize(
    "lines",
    [
        [f"step:{n} - train/mfu:0.4 - train/global_tokens:262144" for n in range(9)],
        megatron_header(),
        megatron_header() + megatron_steps(1, 1),
        ["nothing to see"],
        [],
    ],
)
def test_a_log_without_a_time_is_refused(one, lines):
    with pytest.raises(InputError, match="time"):
        one(lines)


@settings(max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(list(LOGS)),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 300), st.text("0e.,-9|\n:", max_size=4))),
)
def test_a_damaged_log_gives_a_result_or_a_message(one, name, edits):
    damaged = "\n".join(LOGS[name][0])
    for place, length, other in edits:
        start = int(place * len(damaged))
        damaged = damaged[:start] + other + damaged[start + length :]
    try:
        assert point_of(one(damaged, **LOGS[name][1]))["mfu"] > 0
    except InputError as error:
        assert str(error)
