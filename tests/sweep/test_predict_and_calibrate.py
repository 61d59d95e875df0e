import csv
import itertools

import pytest

import flopslib
from flopslib.prediction import load_profile
from flopslib.prediction.stacks import stack_of_run
from sweep import cli

HEADER = "id,model,hardware,devices,seq_len,global_batch,micro_batch,tp,pp,cp,ep,vp,sharding,recompute"
SETUP = "a,llama-3.1-8b,h100-sxm,16,8192,128,1,1,1,1,1,1,fsdp,none"
RATE = "tokens_per_s_per_device"


@pytest.fixture
def predicted(write, tmp_path):
    def run(text, *options, status=0):
        output = tmp_path / "out.csv"
        assert cli.main(["predict", str(write("setups.csv", text)), "--output", str(output), *options]) == status
        return list(csv.DictReader(output.read_text("utf-8").splitlines()))

    return run


@pytest.fixture
def calibrated(write, tmp_path):
    def run(text, *options, status=0):
        output = tmp_path / "profile.yaml"
        assert cli.main(["calibrate", str(write("runs.csv", text)), "--output", str(output), *options]) == status
        return str(output)

    return run


def test_a_table_agrees_with_the_library(predicted):
    [row] = predicted(f"{HEADER}\n{SETUP}\n")
    layout = dict.fromkeys(("tp", "pp", "cp", "micro_batch"), 1) | {"sharding": "fsdp", "recompute": "none"}
    expected = flopslib.load("llama-3.1-8b").estimate([8192] * 128).predict("h100-sxm", 16, **layout)
    assert (row["id"], row["fits"]) == ("a", "True")
    assert (float(row[RATE]), float(row["mfu"])) == pytest.approx((expected.tokens_per_s_per_device, expected.mfu))


def test_a_spreadsheet_gives_the_same(predicted):
    messy = f"\ufeffOur runs\n\n{HEADER.upper().replace('_', ' ')}\n\n{SETUP.replace('fsdp', 'FSDP')}\n"
    assert predicted(messy.replace(",", ";").replace("8192", "8k")) == predicted(f"{HEADER}\n{SETUP}\n")


def test_unknown_cells_are_filled_in(predicted):
    rows = predicted("model,hardware,framework,recompute\nqwen3-30b-a3b,b200,,unknown\nqwen3-4b,t4,In-House,\n")
    assert [(row["fits"], row["precision"]) for row in rows] == [("True", "bf16"), ("True", "fp16")]
    assert all(row[key] for row in rows for key in (RATE, "devices", "global_batch", "tp", "sharding"))
    assert "stack in-house" in rows[1]["extrapolated"]


def test_rows_that_cannot_run_stay(predicted, capsys):
    rows = [SETUP.replace("fsdp", "none"), SETUP.replace("128,1,1", "128,1,3"), SETUP.replace("h100", "h101"), SETUP]
    full, invalid, unread, fine = predicted("\n".join([HEADER, *rows]), status=2)
    assert (full["status"], full["fits"], full["mfu"], bool(full[RATE])) == ("out_of_memory", "False", "", True)
    assert (invalid["status"], invalid["fits"], invalid["mfu"]) == ("invalid", "False", "")
    assert (unread["status"], fine["status"]) == ("error", "ok")
    assert "line 4: Unknown device 'h101-sxm'" in capsys.readouterr().err


@pytest.mark.parametrize("layout", ["1,1,1,1,4", "1,1,1,8,1", "1,1,1,,4"])
def test_a_degree_that_a_trainer_would_ignore_leaves_the_speed(predicted, layout):
    plain, odd = predicted(f"{HEADER}\n{SETUP}\n{SETUP.replace('1,1,1,1,1,fsdp', f'{layout},fsdp')}\n")
    assert (odd["status"], float(odd[RATE])) == ("invalid", pytest.approx(float(plain[RATE])))


def test_gated_deltanet_lies_outside_the_calibration_and_mamba_does_not(predicted, write):
    write("mamba.json", '{"model_type": "nemotron_h"}')
    delta, mamba = predicted("model,hardware\nqwen3-next-80b-a3b,h100-sxm\nmamba.json,h100-sxm\n")
    assert (delta["extrapolated"], mamba["extrapolated"]) == ("no calibration run with Gated DeltaNet", "")


def test_the_users_cells_stay_and_stay_text(predicted):
    [row] = predicted(f"{HEADER},{RATE},note\n{SETUP},123,=1+1\n")
    assert (row[f"measured_{RATE}"], row["note"]) == ("123", "'=1+1")


def test_a_model_file_is_found_beside_the_table(predicted, write):
    write("models/mine.json", '{"model_type": "llama", "num_hidden_layers": 2}')
    named, by_path = predicted("model,hardware\nmine,b200\nmodels/mine.json,b200\n")
    assert named[RATE] == by_path[RATE] != ""


@pytest.mark.parametrize(("header", "meant"), [("Sequence Length", "seq_len"), ("recomput", "recompute")])
def test_a_column_under_another_name_is_not_passed_over(write, capsys, header, meant):
    assert cli.main(["predict", str(write("setups.csv", f"model,hardware,{header}\nqwen3-4b,b200,1\n"))]) == 2
    assert f"none named {meant!r}" in capsys.readouterr().err


def test_no_file_of_the_users_is_replaced(write):
    table, other = write("setups.csv", f"{HEADER},{RATE}\n{SETUP},9000\n"), write("notes.yaml", "mine")
    before = table.read_text()
    for command, output in (("predict", table), ("predict", other), ("calibrate", other)):
        assert cli.main([command, str(table), "--output", str(output)]) == 2
    assert (table.read_text(), other.read_text()) == (before, "mine")


@pytest.mark.parametrize("ratio", [0.4, 0.7, 1.1])
def test_one_run_adapts_the_profile(predicted, calibrated, ratio):
    table = f"{HEADER}\n{SETUP}\n{SETUP.replace('llama-3.1-8b', 'qwen3-4b')}\n"
    before = [float(row[RATE]) for row in predicted(table)]
    profile = calibrated(f"{HEADER},{RATE}\n{SETUP},{before[0] * ratio}\n")
    after = [float(row[RATE]) for row in predicted(table, "--profile", profile)]
    assert after[0] / before[0] == pytest.approx(ratio, rel=0.03)
    assert after[1] / before[1] == pytest.approx(ratio, rel=0.1)
    assert load_profile(profile).ranges == load_profile().ranges


def test_calibration_recovers_a_slow_network(predicted, calibrated, write):
    setups = itertools.product(("llama-3.1-8b", "qwen3-4b", "qwen3-14b"), (8, 32), (1024, 4096))
    lines = [f"a,{model},h100-sxm,{count},{length},128,1,1,1,1,1,1,fsdp,full" for model, count, length in setups]
    unseen = f"{HEADER}\n{SETUP.replace('llama-3.1-8b', 'qwen3-1.7b').replace('8192', '1024')}\n"
    values = load_profile().model_copy(deep=True)
    values.offsets["all"]["slow_link"] -= 3
    truth = "--profile", str(write("truth.yaml", values.to_yaml()))
    rates = [row[RATE] for row in predicted("\n".join([HEADER, *lines]), *truth)]
    profile = calibrated("\n".join([f"{HEADER},{RATE}", *map(",".join, zip(lines, rates, strict=True))]))
    before, after, true = (float(predicted(unseen, *used)[0][RATE]) for used in ((), ("--profile", profile), truth))
    assert before > 1.5 * true
    assert after == pytest.approx(true, rel=0.1)


@pytest.mark.parametrize(
    ("columns", "cells", "message"),
    [
        (RATE, "", "needs tokens_per_s_per_device"),
        (RATE, "160000", "above the peak"),
        (RATE, "-5", "greater than 0"),
        (f"{RATE},flag", "9000,throttled", "flagged"),
        (f"{RATE},mfu_source", "9000,predicted", "prediction"),
    ],
)
def test_calibration_refuses(calibrated, capsys, columns, cells, message):
    calibrated(f"{HEADER},{columns}\n{SETUP},{cells}\n", status=2)
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("version", "year"), [("25.04", 2025), ("2021-04", 2021), ("2023", 2023), ("main", 2026)])
def test_a_version_dates_the_stack(version, year):
    stack = stack_of_run("Megatron_LM", version, flopslib.find_device("b200"))
    assert (stack.name, int(stack.released)) == ("megatron-lm", year)
