import subprocess
import sys

import numpy as np
import pytest
from markdown_it import MarkdownIt

from sweep import cli
from sweep.columns import Labels
from sweep.markup import markdown_table
from sweep.report import publish
from sweep.report.condense import MOST_CHARTED
from sweep.schema import POINTS


def test_the_summary_is_short_and_names_its_source(stored, capsys):
    run = stored(100, model=[f"qwen3-coder-480b-{n}" for n in range(100)], mfu=np.arange(100) / 200, tp=8, pp=16)
    assert cli.main(["report", str(run.folder)]) == 0
    *lines, path = capsys.readouterr().out.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "predicted MFU" in lines[0] and "qwen3-coder-480b-99" in lines[3] and "49.5%" in lines[3]
    assert "14 of 100" in lines[0] and lines[-2].startswith("qwen3-coder-480b-0 ")
    assert path == f"Report: {run.folder / 'report.html'}"


def test_the_summary_shows_every_model_for_one_workload(stored, capsys):
    model, length = np.indices((48, 2)).reshape(2, -1)
    names = Labels(model, [f"model-{n}" for n in range(48)])
    # Odd models do best at 32k, which must not lift them over the others.
    run = stored(96, model=names, seq_len=4096 << 3 * length, mfu=0.6 - model / 100 + 0.3 * length * (model % 2))
    publish([run], run.folder)
    title, _, _, *rows, _, _ = capsys.readouterr().out.splitlines()
    assert title.endswith("at length 4,096")
    assert [(row.split()[0], row.split()[-2]) for row in rows] == [(f"model-{n}", f"{60 - n}.0%") for n in range(48)]


def test_a_budget_shows_days_and_cost_and_one_price_for_two_devices_is_named(stored, capsys):
    budget = {"token_budget": 1e12, "days": [12.3, 6.44], "cost": [359_416, 197_933]}
    run = stored(2, hardware=["h100-sxm", "b200"], price_per_device_hour=2.5, **budget)
    publish([run], run.folder)
    for text in (capsys.readouterr().out, (run.folder / "report.md").read_text()):
        assert all(words in text for words in (" 6.4 ", "359,416", "Every device has the same price"))
    run = stored(2, hardware=["h100-sxm", "b200"], price_per_device_hour=[2.5, 5], **budget)
    publish([run], run.folder)
    assert "same price" not in capsys.readouterr().out


def test_several_runs_get_a_new_folder(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = stored(1, model="first"), stored(1, model="second")
    assert cli.main(["report", str(first.folder), str(second.folder), first.folder.name]) == 0
    (written,) = tmp_path.glob("outputs/*/report.md")
    assert all(text in written.read_text() for text in ("2 predicted points", "| first |", "| second |"))


def test_only_its_own_files_are_replaced(stored, tmp_path, capsys):
    command, notes = ["report", str(stored(1).folder), "--output", str(tmp_path / "out")], tmp_path / "out/report.md"
    assert cli.main(command) == cli.main(command) == 0
    notes.write_text("My notes")
    assert cli.main(command) == 2
    assert notes.read_text() == "My notes"
    assert "did not write" in capsys.readouterr().err


def test_an_empty_run_is_refused(stored, capsys):
    assert cli.main(["report", str(stored(0).folder)]) == 2
    assert "no points" in capsys.readouterr().err


def test_a_run_where_nothing_fits_still_says_why(stored, capsys):
    run = stored(1, status="out_of_memory", reason="needs 900 GB", mfu=None)
    publish([run], run.folder)
    assert "needs 900 GB" in capsys.readouterr().out
    assert "needs 900 GB" in (run.folder / "report.md").read_text()


def test_the_page_stays_under_10_mb_when_nothing_compresses(stored):
    random, ids = np.random.default_rng(0), np.arange(MOST_CHARTED)
    results = {name: random.random(len(ids)) for name in POINTS.names[POINTS.names.index("parameters") :]}
    results = {name: values for name, values in results.items() if POINTS.field(name).type == "double"}
    del results["token_budget"], results["price_per_device_hour"]
    rows = {name: random.random(15 * len(ids)) for name in ("train_flops", "hardware_flops", "activations_moved")}
    rows |= {"workload_id": ids.repeat(15), "component": np.array(["mlp"], object).repeat(15 * len(ids))}
    model = Labels(ids // 100, [f"model-{n}" for n in range(200)])
    run = stored(len(ids), layers=rows, workload_id=ids, model=model, seq_len=1 + ids % 100, **results)
    publish([run], run.folder)
    assert (run.folder / "report.html").stat().st_size < 9e6


def test_a_report_imports_neither_pandas_nor_plotly(stored):
    script = "import sys; from sweep import cli; cli.main(sys.argv[1:]); print({'pandas', 'plotly'} & {*sys.modules})"
    done = subprocess.run([sys.executable, "-c", script, "report", stored(1).folder], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "set()"


@pytest.mark.parametrize(
    "name", ["a|b", "<b>x</b>", "[a](b)", "*a* _b_ `c` ~~d~~", "a\\|b", "&amp;", "![a](b)", "a_b", "__init__"]
)
def test_names_stay_text_in_markdown(name):
    tokens = MarkdownIt("js-default", {"html": True}).parse(markdown_table(["model", "MFU"], [[name, "1%"]], 1))
    cells = [[(child.type, child.content) for child in token.children] for token in tokens if token.type == "inline"]
    assert cells[2:] == [[("text", name)], [("text", "1%")]]
