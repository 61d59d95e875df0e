"""`sweep explain`, read as a user reads it."""

import math
import re

import pytest

import flopslib
from sweep.cli import main
from sweep.formulas import short


@pytest.fixture
def explain(capsys):
    def run(*arguments, status=0):
        assert main(["explain", *arguments]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def number(text):
    return int(text.replace(",", ""))


@pytest.mark.parametrize(
    "line",
    [
        "qwen3.5-35b-a3b --image 1,32,32 --mtp-layers 2 --seq-len 4k 100",
        "deepseek-v3.2 --lora-rank 8 --seq-len 1m",
        "deepseek-v4-flash --recompute full --seq-len 9000",
        "nemotron-3-super-120b-a12b --frozen experts,embedding --seq-len 100 200 --rows 1 --pad-to 512",
    ],
)
def test_the_printed_formulas_and_steps_add_up(explain, line):
    text = explain(*line.split())
    total = number(re.search(r": ([\d,]+) FLOPs", text)[1])
    values = {name: number(value) for name, value in re.findall(r"^  (\S+) = ([\d,]+)", text, re.MULTILINE)}
    terms = 0
    for paragraph in text.split("\n\n"):
        repeats = re.search(r"(\d+) (?:layers|times)", paragraph.partition("\n")[0])
        for factors, name, passes in re.findall(r" (2[\d·]*)·(\S+) +(\d) ", paragraph):
            flops = math.prod(map(int, factors.split("·"))) * values[name] * int(passes)
            terms += flops * (int(repeats[1]) if repeats else 1)
    assert terms == total

    tables = text.split("From the exact count to ")[1:]
    assert [table.split()[0] for table in tables] == ["verl", "MaxText", "Megatron-Bridge"]
    for table in tables:
        *steps, theirs = map(number, re.findall(r" ([+-]?\d{1,3}(?:,\d{3})+) ", table))
        assert (steps[0], sum(steps)) == (total, theirs)


def test_it_fits_100_columns_and_shows_the_librarys_count(explain, monkeypatch):
    monkeypatch.setattr("sweep.console.out._width", 80)
    text = explain("qwen3-next-80b-a3b", "--convention", "megatron")
    assert max(map(len, text.splitlines())) == 100
    assert f"{flopslib.load('qwen3-next-80b-a3b').train_flops([4096], convention='megatron'):,}" in text
    assert "verl" not in text


def test_an_own_count_is_named(explain, tmp_path):
    (tmp_path / "count.py").write_text("def flops(seq_lens):\n    return 7 * sum(seq_lens)\n")
    (tmp_path / "model.yaml").write_text(f"model_type: llama\nflops_function: {tmp_path}/count.py:flops\n")
    text = explain(str(tmp_path / "model.yaml"), "--seq-len", "1000", "--lora-rank", "8")
    assert "7,000 FLOPs" in text
    assert "own count" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--seq-len long", "seq_len"),
        ("--image 32,32", "three numbers"),
        ("--lora-targets q_proj", "needs --lora-rank"),
        ("--convention nemo", "Unknown convention"),
    ],
)
def test_bad_options_are_refused(explain, options, cause):
    assert cause in explain("llama-3.1-8b", *options.split(), status=2)


def test_short_numbers_keep_four_digits():
    assert [short(n) for n in (0, 999, 1000, 999_990, 45_834_000_000)] == ["0", "999", "1.000 k", "1.000 M", "45.83 G"]
