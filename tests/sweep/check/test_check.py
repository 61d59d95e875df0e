import json
import shutil
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from flopslib import catalogue
from sweep import cli, store
from sweep.check import invariants
from sweep.schema import LAYERS, POINTS

MODELS = ("mixtral-8x7b", "qwen3-30b-a3b", "qwen3-next-80b-a3b")
MODEL = MODELS[1]
FIXED = ("parallel=fsdp", "parallel.devices=128")
GRID = (f"model={','.join(MODELS)}", "sequence.length=4k,8k", "convention=exact,verl", *FIXED)


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check") / "baseline"
    assert cli.main([*GRID, f"hydra.sweep.dir={folder}"]) == 0
    return folder


@pytest.fixture
def run(baseline, tmp_path):
    return shutil.copytree(baseline, tmp_path / "run")


def check(run, *options):
    status = cli.main(["check", str(run), *map(str, options)])
    result = json.loads((run / "check.json").read_text())
    assert result["exit_code"] == status
    suite = ElementTree.parse(run / "check.xml").find("testsuite")
    assert bool(int(suite.get("failures")) + int(suite.get("errors"))) == bool(status)
    return result


def rewrite(run, name, change):
    (path,) = (run / f"{name}.parquet").iterdir()
    rows = change(pd.read_parquet(path))
    pq.write_table(pa.Table.from_pandas(rows, POINTS if name == "points" else LAYERS, preserve_index=False), path)


def scale(run, name, **factors):
    def change(rows):
        return rows.assign(**{c: rows[c].mask(rows.model == MODEL, rows[c] * by) for c, by in factors.items()})

    rewrite(run, name, change)


def edit_manifest(run, change):
    manifest = json.loads((run / "run.json").read_text())
    change(manifest)
    (run / "run.json").write_text(json.dumps(manifest))


def changes(result, *keys):
    return {tuple(change[key] for key in keys) for change in result["changes"]}


def test_order_and_sharding_do_not_matter(baseline, run_sweep):
    turned = ("convention=verl,exact", "sequence.length=8192,4096", f"model={','.join(MODELS[::-1])}")
    result = check(run_sweep(*turned, *FIXED, "hydra.sweeper.shard_size=5").folder, "--baseline", baseline)
    assert (result["exit_code"], result["changes"], result["compared"]) == (0, [], True)


def test_differences_do_not_depend_on_how_the_runs_are_read(baseline, run_sweep, monkeypatch):
    grid = ("convention=verl,exact", "sequence.length=16k,4k", f"model={','.join(MODELS[::-1])}", *FIXED)
    after = run_sweep(*grid, "model.vocab_size=1024").folder
    kinds = ("kind", "model", "layers", "component", "quantity", "cause", "cases")
    whole = changes(check(after, "--baseline", baseline), *kinds)
    assert {(kind, MODEL, None, None, "point", None, 2) for kind in ("lost", "added")} <= whole
    assert ("changed", MODEL, None, "head", "train_flops", "config", 2) in whole
    monkeypatch.setattr(store, "ROWS_PER_BATCH", 7)
    assert changes(check(after, "--baseline", baseline), *kinds) == whole


def test_a_model_that_counts_itself_passes_until_its_count_changes(run_sweep, write):
    folders = []
    for name, per_token in (("before", 6e10), ("after", 7e10)):
        write(f"{name}.py", f"def flops(batch_size):\n    return batch_size * 4096 * {per_token}\n")
        folders.append(run_sweep(f"model.flops_function={name}.py:flops").folder)
    assert check(folders[0])["exit_code"] == 0
    result = check(folders[1], "--baseline", folders[0])
    assert result["exit_code"] == 1
    assert ("own_count", 512 * 4096 * 6e10, 512 * 4096 * 7e10) in changes(result, "component", "old", "new")


def test_a_new_top_k_names_that_models_experts_and_no_other_model(baseline, run_sweep, tmp_path, capsys):
    config = (catalogue.CONF / "model" / f"{MODEL}.yaml").read_text()
    (tmp_path / "mine/model").mkdir(parents=True)
    (tmp_path / "mine/model/mine.yaml").write_text(config)
    grid = ("--config-dir", str(tmp_path / "mine"), f"model={MODELS[0]},mine,{MODELS[2]}", *GRID[1:])
    before = run_sweep(*grid).folder
    (tmp_path / "mine/model/mine.yaml").write_text(config.replace("per_tok: 8", "per_tok: 4"))
    after = run_sweep(*grid).folder
    capsys.readouterr()

    result = check(after, "--baseline", before)
    assert result["exit_code"] == 1
    assert changes(result, "model", "cause") == {("mine", "config")}
    (row,) = (change for change in result["changes"] if change["component"])
    assert (row["layers"], row["component"], row["quantity"], row["cases"]) == (
        "0-47",
        "routed_experts",
        "train_flops",
        4,
    )
    # Six FLOPs for each weight of three 2048 x 768 matrices, in each expert that each of 512 x 4096 tokens visits.
    assert [row["old"], row["new"]] == [6 * 3 * 2048 * 768 * top_k * 512 * 4096 for top_k in (8, 4)]
    printed = capsys.readouterr().out
    assert "active_parameters" in printed and "at the same point and 3 more" in printed
    for text in (printed, *((after / f"check.{kind}").read_text() for kind in ("md", "xml", "json"))):
        assert "routed_experts" in text and "0-47" in text
        assert MODELS[0] not in text and MODELS[2] not in text


def test_layers_that_regroup_are_compared_one_by_one(run_sweep):
    before = run_sweep(f"model={MODEL}", *FIXED).folder
    after = run_sweep(f"model={MODEL}", "++model.mlp_only_layers=[0,5]", *FIXED).folder
    result = check(after, "--baseline", before)
    rows = {(row["layers"], row["component"], row["cause"]) for row in result["changes"] if row["component"]}
    assert rows == {("0,5", component, "config") for component in ("mlp", "router", "routed_experts")}


def test_counts_are_held_exactly(baseline, run):
    for name in ("points", "layers"):
        scale(run, name, train_flops=1 + 1e-13)
    result = check(run, "--baseline", baseline)
    assert result["exit_code"] == 1
    assert changes(result, "model", "quantity", "cause") == {(MODEL, "train_flops", "count")}


@pytest.mark.parametrize(
    ("slower", "options", "digest", "cause"),
    [
        (1.005, (), None, None),
        (1.03, ("--tolerance", "5%"), None, None),
        (1.03, (), None, "predictor"),
        (1.03, (), {"calibration": "other"}, "calibration"),
        (1.03, (), {"hardware": {"h100-sxm": "other"}}, "device data"),
    ],
)
def test_times_are_held_to_a_tolerance(baseline, run, slower, options, digest, cause):
    scale(run, "points", step_time_s=slower, mfu=1 / slower, hfu=1 / slower)
    edit_manifest(run, lambda manifest: manifest["digests"].update(digest or {}))
    result = check(run, "--baseline", baseline, *options)
    assert (result["exit_code"], changes(result, "model", "cause")) == ((1, {(MODEL, cause)}) if cause else (0, set()))


def test_an_equally_fast_layout_is_no_difference(baseline, run):
    scale(run, "points", micro_batch=2, memory_gb=1.5, step_time_s=1 + 1e-15)
    assert check(run, "--baseline", baseline)["exit_code"] == 0


def test_an_edited_device_is_device_data(baseline, run_sweep):
    result = check(run_sweep(*GRID, "hardware.bf16_tflops=1200").folder, "--baseline", baseline)
    assert changes(result, "cause") == {("device data",)}
    assert ("peak_tflops", 989, 1200) in changes(result, "quantity", "old", "new")


def test_a_lost_point_fails_and_an_added_one_is_listed(run, run_sweep):
    fewer = run_sweep(f"model={MODELS[0]},{MODELS[2]}", *GRID[1:]).folder
    lost, added = check(fewer, "--baseline", run), check(run, "--baseline", fewer)
    assert (lost["exit_code"], changes(lost, "kind", "model", "cases")) == (1, {("lost", MODEL, 4)})
    assert (added["exit_code"], changes(added, "kind", "model", "cases")) == (0, {("added", MODEL, 4)})


@pytest.mark.parametrize(
    ("name", "factors", "invariant"),
    [
        ("layers", {"train_flops": 1.0001}, invariants.ADDS_UP),
        ("layers", {"train_flops": float("nan")}, invariants.ADDS_UP),
        ("points", {"active_parameters": 20}, invariants.ACTIVE),
        ("points", {"hfu": 0.1}, invariants.BOUNDED),
        ("points", {"hfu": 100}, invariants.BOUNDED),
        ("points", {"mfu": 0.9}, invariants.CONSISTENT),
        ("points", {"mfu": float("nan")}, invariants.FILLED),
        ("layers", {"parameters": 1.0001}, invariants.ADDS_UP),
    ],
)
def test_each_invariant_names_its_model(run, name, factors, invariant):
    scale(run, name, **factors)
    result = check(run)
    assert {(found["invariant"], found["model"]) for found in result["violations"]} == {(invariant, MODEL)}
    assert result["exit_code"] == 2


def test_a_size_far_from_the_published_one_is_a_difference(run):
    edit_manifest(run, lambda manifest: manifest["published_parameters"].update({MODEL: 35e9}))
    result = check(run)
    assert {(found["invariant"], found["model"]) for found in result["violations"]} == {(invariants.PUBLISHED, MODEL)}
    assert result["exit_code"] == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda run: next((run / "layers.parquet").iterdir()).unlink(),
        lambda run: next((run / "points.parquet").iterdir()).write_bytes(b"PAR1"),
        lambda run: rewrite(run, "points", lambda rows: rows[:0]),
        lambda run: rewrite(run, "points", lambda rows: rows[:-1]),
        lambda run: rewrite(run, "points", lambda rows: rows.iloc[[0, *range(len(rows) - 1)]]),
        lambda run: rewrite(run, "points", lambda rows: rows.assign(status="out_of_memory")),
    ],
)
def test_a_broken_run_or_baseline_exits_2_and_leaves_no_stale_pass(baseline, run, tmp_path, damage):
    assert check(run)["exit_code"] == 0
    damage(run)
    assert check(run, "--baseline", baseline)["verdict"] == "broken"
    assert check(shutil.copytree(baseline, tmp_path / "sound"), "--baseline", run)["verdict"] == "broken"


def test_a_run_without_layers_is_broken(baseline, run):
    rewrite(run, "layers", lambda rows: rows[:0])
    assert {found["invariant"] for found in check(run, "--baseline", baseline)["violations"]} == {invariants.ADDS_UP}


def test_accepting_a_change(run, tmp_path):
    accepted = tmp_path / "kept/baseline"
    assert check(run, "--baseline", accepted)["exit_code"] == 2
    assert check(run, "--baseline", accepted, "--accept")["exit_code"] == 0
    (accepted / "README").write_text("Ours")
    scale(run, "points", memory_gb=0.5)
    assert check(run, "--baseline", accepted)["exit_code"] == 1
    assert changes(check(run, "--baseline", accepted, "--accept"), "quantity") == {("memory_gb",)}
    assert check(run, "--baseline", accepted)["exit_code"] == 0
    assert (accepted / "README").read_text() == "Ours"
    assert list(accepted.parent.iterdir()) == [accepted]


def test_accept_takes_no_broken_run_and_replaces_no_other_folder(baseline, run, tmp_path, write):
    notes = write("notes/todo.txt", "Mine")
    for folder in (notes.parent, baseline):
        before = sorted(folder.rglob("*"))
        assert cli.main(["check", str(run), "--baseline", str(folder), "--accept"]) == 2
        assert sorted(folder.rglob("*")) == before
    scale(run, "points", hfu=100)
    assert check(run, "--baseline", tmp_path / "new", "--accept")["exit_code"] == 2
    assert not (tmp_path / "new").exists()


def test_names_stay_text(baseline, run):
    name = '<b a="1">]]>|\x1b[31m&'
    for table in ("points", "layers"):
        rewrite(run, table, lambda rows: rows.replace({"model": {MODEL: name}}))
    other = shutil.copytree(baseline, run.parent / "other")
    assert ("lost", name) in changes(check(other, "--baseline", run), "kind", "model")
    cases = ElementTree.parse(other / "check.xml").iterfind(".//testcase[failure]")
    assert [case.get("name") for case in cases] == [name.replace("\x1b", " ")]
    assert r'| &lt;b a="1"&gt;\]\]&gt;\| \[31m&amp; |' in (other / "check.md").read_text()
