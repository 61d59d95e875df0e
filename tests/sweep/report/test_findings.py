import numpy as np
import pytest

from sweep.columns import Labels
from sweep.report import headline, layers
from sweep.report.condense import MOST_CHARTED
from sweep.report.findings import gather


def records(findings, flag):
    return findings.reader.records(findings.points, np.flatnonzero(findings.points[flag]))


def table(findings, title):
    return next(table for table in headline.tables(findings) if title in table.title)


def test_a_small_run_is_kept_whole(stored):
    findings = gather([stored(3, seq_len=[1024, 2048, 4096], mfu=[0.2, 0.5, 0.3], part_size=2)])
    assert [point["mfu"] for point in records(findings, "charted")] == [0.2, 0.5, 0.3]
    assert [row[3] for row in table(findings, "Best").rows] == ["50.0%", "30.0%", "20.0%"]
    assert not findings.condensed


def test_a_large_run_keeps_the_true_best_of_each_pair(large):
    run, mfu = large
    findings = gather([run])
    ranked = records(findings, "ranked")
    for measure, truth in (("mfu", mfu), ("tokens_per_s_per_device", 1 / mfu)):
        found = np.zeros((20, 5))
        for point in ranked:
            pair = int(point["model"][6:]), int(point["hardware"][7:])
            found[pair] = max(found[pair], point[measure])
        assert (found == truth.max(axis=(2, 3))).all()
    assert sorted((point["mfu"] for point in ranked), reverse=True)[:200] == sorted(mfu.ravel(), reverse=True)[:200]


def test_a_large_run_charts_real_points_and_says_what_it_left_out(large):
    run, mfu = large
    findings = gather([run])
    charted = records(findings, "charted")
    assert len(charted) <= MOST_CHARTED
    assert all(point["mfu"] == mfu.ravel()[int(point["point"])] for point in charted)
    lengths = {point["seq_len"] for point in charted}
    assert {128, 128 * 300} <= lengths
    assert {point["parallel"] for point in charted} == {"auto tp=1", "auto tp=2"}
    assert f"{len(charted):,} of the 60,000 points" in findings.condensed[0]
    assert any("sequence length" in note and "of its 300 values" in note for note in findings.condensed)


def test_thousands_of_edits_are_one_numeric_axis(stored):
    size = 30_000
    edits = Labels(np.arange(size), [f"hidden_size={8 * (n + 1)} num_experts_per_tok=2" for n in range(size)])
    findings = gather([stored(size, model_edits=edits)])
    (axis,) = findings.survey.free
    assert (axis.name, axis.texts, len(axis.values)) == ("model.hidden_size", None, size)
    assert len(records(findings, "charted")) in (200, 201)


def test_the_matrix_holds_other_settings_and_names_them(stored):
    model, hardware, length = np.indices((2, 2, 2)).reshape(3, -1)
    run = stored(
        8,
        model=Labels(model, ["a", "b"]),
        hardware=Labels(hardware, ["x", "y"]),
        seq_len=4096 << length,
        mfu=np.arange(1, 9) / 10,
    )
    matrix = table(gather([run]), "by model and hardware")
    assert matrix.rows == [["a", "10.0%", "30.0%"], ["b", "50.0%", "70.0%"]]
    assert matrix.note == "At sequence length (tokens): 4,096."


def test_a_setting_that_another_fixes_hides_no_model(stored):
    run = stored(4, model=["a", "a", "b", "b"], hardware=["x", "y", "x", "y"], global_batch=[64, 64, 512, 512])
    matrix = table(gather([run]), "by model and hardware")
    assert [row[0] for row in matrix.rows] == ["a", "b"]
    assert "set by the model" in matrix.note


def test_settings_are_held_where_most_points_run(stored):
    run = stored(
        4,
        model=["a", "a", "b", "b"],
        parallel=["auto tp=1", "auto tp=8"] * 2,
        status=["ok", "ok", "out_of_memory", "ok"],
    )
    assert [(axis.name, axis.held) for axis in gather([run]).survey.free] == [("parallel.tp", 8)]


def test_a_long_range_of_lengths_is_held_at_a_usual_one(stored):
    (axis,) = gather([stored(1000, seq_len=16 * np.arange(1, 1001))]).survey.free
    assert axis.held == 4096


def test_a_generous_convention_does_not_win_the_ranking(stored):
    findings = gather([stored(2, convention=["verl", "exact"], mfu=[0.6, 0.4], train_flops=[1.5e18, 1e18])])
    assert [point["convention"] for point in records(findings, "ranked")] == ["exact"]
    assert table(findings, "trainer").rows == [["dense", "+50.0%"]]


def test_an_own_count_is_labelled_and_has_no_conventions(stored):
    findings = gather([stored(2, convention=["exact", "verl"], flops_source="own:mine.py:flops")])
    (ranking,) = headline.tables(findings)
    assert ranking.rows[0][2] == "own count"
    assert "mine.py:flops" in headline.caveats(findings)[0]


def test_rows_name_their_whole_layout_and_what_tells_them_apart(stored):
    run = stored(2, tp=2, vp=1, micro_batch=4, sharding="zero1", recompute="full", token_budget=[3e11, 15e12])
    setups = [row[2] for row in table(gather([run]), "Best").rows]
    assert setups == [f"tp2 mb4 zero1 recompute=full {budget} tokens" for budget in ("300B", "15T")]


def test_rejected_points_are_counted_by_kind_and_never_ranked(stored):
    run = stored(
        4,
        status=["out_of_memory", "invalid", "out_of_memory", "ok"],
        reason=["needs 91 GB", "tp does not divide 7 heads", "needs 1,204.5 GB", None],
        mfu=[np.nan, np.nan, np.nan, 0.3],
        memory_gb=[91, np.nan, 1204.5, 50],
        part_size=2,
    )
    findings = gather([run])
    assert headline.counted(findings) == "4 points: 1 predicted, 3 rejected."
    assert [row[2:] for row in table(findings, "Rejected").rows] == [
        ["needs 91 GB", "2"],
        ["tp does not divide 7 heads", "1"],
    ]
    assert findings.rejected.rows["memory_gb"][0] == 91
    assert len(records(findings, "ranked")) == 1


def test_measured_and_predicted_are_ranked_apart(stored):
    findings = gather([stored(1, mfu=0.5), stored(1, mfu=0.3, mfu_source="measured", seq_len=999)])
    assert "50.0%" in table(findings, "predicted").rows[0]
    assert "30.0%" in table(findings, "measured").rows[0]
    assert not findings.survey.free


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["/data/a/config.json", "/data/b.json", "Qwen/Qwen3-8B"], ["a/config.json", "b.json", "Qwen/Qwen3-8B"]),
        (["/data/old/a.json", "/data/new/a.json"], ["old/a.json", "new/a.json"]),
    ],
)
def test_paths_are_shortened_while_they_stay_distinct(stored, names, shown):
    assert [row[0] for row in table(gather([stored(len(names), model=names)]), "Best").rows] == shown


def test_a_small_run_beside_a_large_one_is_not_mixed_into_its_charts(large, stored):
    small = stored(10, model=["other"] + ["model-0"] * 9, hardware="device-0", task=["lora"] * 2 + ["pretrain"] * 8)
    assert "task" in [axis.name for axis in gather([large[0], small]).survey.free]


def test_equal_set_ups_of_two_runs_name_their_run(stored):
    ranking = table(gather([stored(1, mfu=0.3), stored(1, mfu=0.5)]), "Best")
    assert [row[ranking.header.index("run")] for row in ranking.rows] == ["stored1", "stored0"]


def test_runs_that_share_a_workload_do_not_double_its_layers(stored):
    rows = {"workload_id": [2**62 + 1, 2**62 + 2], "component": ["mlp", "head"], "train_flops": [5.0, 7.0]}
    findings = gather([stored(1, layers=rows), stored(1, layers=rows, hardware="b200")])
    assert findings.layers["train_flops"].tolist() == [5]


@pytest.mark.parametrize("limit", ["MOST_WORKLOADS", "MOST_ROWS"])
def test_layers_are_thinned_evenly_over_length(stored, monkeypatch, limit):
    monkeypatch.setattr(layers, limit, 5)
    ids = np.arange(17)
    rows = {"workload_id": ids, "component": ["mlp"] * 17, "train_flops": ids}
    findings = gather([stored(17, layers=rows, workload_id=ids, seq_len=ids + 1)])
    assert sorted(findings.layers["train_flops"]) == [0, 4, 8, 12, 16]
    assert "5 of the charts' 17 workloads" in findings.condensed[0]
