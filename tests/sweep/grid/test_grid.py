import json
import shlex

import pyarrow.parquet as pq
import pytest
import yaml

import flopslib
import sweep
from flopslib import catalogue
from sweep import cli
from sweep.schema import LAYERS, POINTS

TINY = {"model_type": "llama", "hidden_size": 64, "num_attention_heads": 4, "num_hidden_layers": 2}
TINY |= {"intermediate_size": 96, "vocab_size": 100}
# Multiply-adds for each token: q, k, v and o, the gated MLP, then the head.
TINY_WEIGHTS = 2 * (4 * 64 * 64 + 3 * 64 * 96) + 64 * 100


def tiny_flops(documents):
    pairs = sum(n * (n + 1) // 2 for n in documents)
    return 6 * (TINY_WEIGHTS * sum(documents) + 2 * 2 * 64 * pairs)


@pytest.fixture
def tiny(write):
    write("my módel/config.json", json.dumps(TINY))
    return ["model=hf", "model.path=my módel/config.json"]


def test_points_come_in_hydras_order_with_derived_counts(run_sweep, tables, tiny):
    points, _ = tables(run_sweep(*tiny, "sequence.length=range(1k,3k,1k)", "-m", "batch.size=8,24").folder)
    assert list(zip(points.seq_len, points.global_batch, strict=True)) == [(1024, 8), (1024, 24), (2048, 8), (2048, 24)]
    assert list(points.train_flops) == [tiny_flops([n] * size) for n in (1024, 2048) for size in (8, 24)]
    assert set(points.model) == {"my módel/config.json"}
    expected_mfu = points.train_flops / points.step_time_s / points.devices / 989e12
    assert list(points.mfu) == pytest.approx(list(expected_mfu))
    assert set(points.mfu_source) == {"predicted"}


@pytest.mark.parametrize(
    ("overrides", "documents", "rows", "padded"),
    [
        (["sequence=packed", "sequence.length=2500"], [1024, 1024, 452], 1, False),
        (["sequence=padded"], [3072], 1, True),
        (["sequence=file", "sequence.path=lengths.txt"], [300, 100, 700, 50], 4, False),
        (["sequence=file", "sequence.path=lengths.txt", "sequence.length=512"], [300, 100, 512, 188, 50], 3, True),
    ],
)
def test_sequences(run_sweep, tables, tiny, write, overrides, documents, rows, padded):
    write("lengths.txt", "300\n100\n700\n50\n")
    [point] = tables(run_sweep(*tiny, *overrides, "batch.size=24", "parallel.recompute=none").folder)[0].itertuples()
    assert point.train_flops == pytest.approx(tiny_flops(documents) * 24 / rows)
    assert point.tokens == pytest.approx(sum(documents) * 24 / rows)
    assert (point.hfu > point.mfu * 1.0001) == padded


def test_layers_are_written_once_and_add_up(run_sweep, tables):
    grid = ["hardware=h100-sxm,b200", "model=qwen3.5-9b,qwen3.5-35b-a3b", "sequence=full,image", "batch.size=8,8,16"]
    run = run_sweep(*grid, "task=pretrain,lora,forward", "convention=exact,megatron", "hydra.sweeper.shard_size=50")
    points, layers = tables(run.folder)
    assert (len(points), points.workload_id.nunique()) == (144, 48)
    summed = (layers["count"] * layers.train_flops).groupby(layers.workload_id).sum()
    assert list(points.workload_id.map(summed)) == pytest.approx(list(points.train_flops), rel=1e-12)
    for name, schema in (("points", POINTS), ("layers", LAYERS)):
        assert pq.read_schema(run.parts(name)[0]).equals(schema, check_metadata=False)
        assert pq.read_metadata(run.parts(name)[0]).metadata[b"flopslib.format"] == b"1"


def test_expanded_layers_equal_the_librarys_table(run_sweep, tables):
    _, layers = tables(run_sweep("model=qwen3-next-80b-a3b", "batch.size=2").folder)
    expected = flopslib.load("qwen3-next-80b-a3b").estimate([4096] * 2).to_pandas()
    assert (
        sweep.expand_layers(layers)[expected.columns]
        .astype(str)
        .equals(expected.astype({"parameters": float}).astype(str))
    )


def test_an_edit_needs_no_key_in_the_default_model(run_sweep, tables):
    points, _ = tables(run_sweep("model=qwen3-30b-a3b,qwen3.5-35b-a3b", "model.num_experts=64,128").folder)
    assert list(points.model_edits) == ["num_experts=64", "num_experts=128"] * 2
    assert points.parameters[1] - points.parameters[0] == 48 * 64 * (3 * 2048 * 768 + 2048)


def test_a_users_file_wins_over_a_bundled_one_and_globs_see_it(run_sweep, tables, write):
    for name in ("qwen3-8b", "qwen3-8b-mine"):
        write(f"conf/model/{name}.yaml", yaml.safe_dump(TINY))
    points, _ = tables(run_sweep("--config-dir", "conf", "model=glob(qwen3-8b*)", "batch.size=1").folder)
    assert list(points.train_flops) == [tiny_flops([4096])] * 2


def test_the_command_line_overrides_an_experiment(run_sweep, tables):
    points, _ = tables(run_sweep("+experiment=families", "model=qwen3-8b", "hardware=b200").folder)
    assert list(zip(points.model, points.hardware, points.seq_len, strict=True)) == [
        ("qwen3-8b", "b200", 4096),
        ("qwen3-8b", "b200", 32768),
    ]


def test_the_families_experiment_has_every_family_of_the_catalogue_and_all_fit(run_sweep, tables):
    points, _ = tables(run_sweep("experiment=families").folder)
    assert set(points.family) == {flopslib.load(name).family for name in catalogue.names("model")}
    assert points.mfu.between(0.01, 0.8).all()


def test_an_experiment_saved_on_windows(run_sweep, tables, write):
    write("conf/experiment/mine.yaml", "\ufeff# @package _global_\r\nprecision: FP8\r\n")
    assert tables(run_sweep("-cd", "conf", "experiment=mine").folder)[0].precision.item() == "fp8"


def test_a_key_of_ones_own_may_feed_an_interpolation(run_sweep, tables):
    points, _ = tables(run_sweep("+n=64,128", "sequence.length=${n}", "batch.size=${n}").folder)
    assert list(points.tokens) == [64**2, 128**2]


def test_stored_commands_repeat_the_run_and_a_row(run_sweep, tables):
    run = run_sweep("model=glob(qwen3-*.*b)", "task=lora", "task.targets=[q_proj,v_proj],[o_proj]", "budget.tokens=1T")
    points, _ = tables(run.folder)
    assert tables(run_sweep(*shlex.split(run.manifest["command"])[1:]).folder)[0].equals(points)
    [row] = tables(run_sweep(*shlex.split(run.repeat_command(2))[1:]).folder)[0].itertuples()
    assert (row.workload_id, row.mfu) == (points.workload_id[2], points.mfu[2])
    assert row.days == pytest.approx(1e12 / row.tokens * row.step_time_s / 86400)
    assert yaml.safe_load((run.folder / "config.yaml").read_text())["batch"] == [{"size": 512}]


def test_an_own_count_replaces_ours_and_its_failure_is_a_row(run_sweep, tables, write, capsys):
    write("mine.py", "def flops(batch_size):\n    return 10**15 * batch_size**2 // (batch_size - 16)\n")
    write("conf/model/mine.yaml", "flops_function: mine.py:flops\n")
    run = run_sweep("-cd", "conf", "model=mine,qwen3-8b", "task=lora", "batch.size=24,16,32", status=1)
    points, layers = tables(run.folder)
    assert list(points.status) == ["ok", "failed", "ok", "ok", "ok", "ok"]
    assert list(points.train_flops[[0, 2]]) == [72e15, 64e15]
    assert list(points.flops_source[[0, 3]]) == ["own:mine.py:flops", "flopslib"]
    assert list(layers[layers.model == "mine"].component) == ["own_count"] * 2
    assert "ZeroDivisionError" in points.reason[1]
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("model=qwen3-8x", "Unknown model 'qwen3-8x'. Did you mean 'qwen3-8b'"),
        ("model=qwen3-8b,qwen3-8x", "Unknown model 'qwen3-8x'"),
        ("model=hf", "model.path needs a value"),
        ("model=hf model.path=odd.json", "Unknown model type 'lama'. Did you mean 'llama'"),
        ("model.num_hiden_layers=3", "Did you mean 'num_hidden_layers'"),
        ("hardware=h100", "'h100-sxm'"),
        ("hardwre=b200", "Did you mean 'hardware'"),
        ("sequence.lenght=4k", "Did you mean 'sequence.length'"),
        ("seq_len=4k", "sequence.length"),
        ("batch=256", "batch.size=N"),
        ("sequence.length=4k,0", "sequence.length is 0: should be greater than 0"),
        ("sequence=image", "no vision tower"),
        ("task=lora task.targets=qproj", "Did you mean 'q_proj'"),
        ("task.rank=8", "Add task=lora"),
        ("hardware=h100-sxm,a100-sxm-80gb precision=bf16,fp8", "has no fp8 peak"),
        ("convention=megatrn", "Did you mean 'megatron'"),
        ("model=glob(zzz*)", "The grid is empty"),
        ("batch.size=range(8,4)", "The grid is empty"),
        ("batch.size=interval(1,4)", "not a list of values"),
        ("batch.size=range(1,99999) sequence.length=range(1,99999)", "the limit is 100,000,000"),
        ("batch.size=range(1,999999999999)", "1,000,000 values"),
        ("sequence.length=${nope}", "'nope' not found"),
        ("experiment=families,nightly", "a grid of its own"),
        ("hydra.sweeper.shard_size=0", "shard_size is 0"),
        ("--config-dir nowhere", "not a folder"),
        ("-cd conf model=broken", "broken.yaml"),
        ("-cd conf model=aliases", "over 100,000 values"),
        ("-cd conf model=doubling", "over 10,000 interpolations"),
        ("-cd conf model=deep", "deep.yaml is not a config: it is nested too deeply"),
        ("-cd conf model=loop", "includes its own file"),
        ("-cd conf experiment=bare", "# @package _global_"),
        ("-cd conf experiment=listed", "For an axis write model=a,b"),
        ("batch.size=shuffle(range(1,1000000000))", "1,000,000 values"),
        ("batch.size=range(1,9,0)", "a step of 0"),
        ("batch.size=(", "Cannot read"),
        ("lsit", "Did you mean 'list'"),
        ("list modles", "Did you mean 'models'"),
    ],
)
def test_refusals_are_one_message_and_leave_nothing(arguments, message, write, tmp_path, monkeypatch, capsys):
    write("odd.json", '{"model_type": "lama"}')
    write("conf/model/broken.yaml", "a: [")
    write(
        "conf/model/aliases.yaml",
        "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
    )
    write("conf/model/doubling.yaml", "a0: x\n" + "".join(f"a{n + 1}: {f'${{.a{n}}}' * 2}\n" for n in range(40)))
    write("conf/model/deep.yaml", "a: " + "[" * 1000 + "]" * 1000)
    write("conf/model/loop.yaml", "defaults: [loop]")
    write("conf/experiment/bare.yaml", "precision: fp8")
    write(
        "conf/experiment/listed.yaml", "# @package _global_\nhydra: {sweeper: {params: {model: [gpt2, gpt2-medium]}}}"
    )
    monkeypatch.chdir(tmp_path)
    assert cli.main(arguments.split()) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "outputs").exists()


def test_cfg_job_prints_the_first_point(capsys):
    assert cli.main(["--cfg", "job", "task=lora", "task.rank=4,8"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["task"]["rank"] == 4


@pytest.mark.parametrize(("topic", "row"), [("models", "llama-3.1-8b llama 8.03 B"), ("hardware", "989 1,979 - 80")])
def test_list(topic, row, capsys):
    assert cli.main(["list", topic]) == 0
    assert row in " ".join(capsys.readouterr().out.split())


def test_the_quick_search_is_exact_at_round_sizes_and_near_it_elsewhere(run_sweep, tables):
    grid = ["model=qwen3-8b,qwen3-30b-a3b", "sequence.length=4k,5000,40k", "batch.size=256,768,1280,7"]
    grid += ["parallel.tp=auto,3", "hardware=h100-sxm,l4", "parallel.devices=auto,8,24"]
    exact, quick = (tables(run_sweep(*grid, f"search={name}").folder)[0] for name in ("exact", "quick"))
    resharded, _ = tables(run_sweep(*grid, "search=quick", "hydra.sweeper.shard_size=100").folder)
    assert resharded.step_time_s.equals(quick.step_time_s)
    assert set(exact.status) == {"ok", "invalid", "out_of_memory"}
    assert list(quick.status) == list(exact.status)
    slowdown = (quick.step_time_s / exact.step_time_s)[quick.devices == exact.devices].dropna()
    assert slowdown.between(1 - 1e-9, 1.35).all()
    assert (slowdown[(exact.seq_len == 4096) & exact.global_batch.isin([256, 768])] == 1).all()


def test_a_large_grid_takes_the_quick_search_and_says_so(run_sweep, capsys, monkeypatch):
    monkeypatch.setattr("sweep.grid.request.MOST_EXACT_SEARCHES", 2)
    assert "search=quick" in run_sweep("batch.size=8,16,24").repeat_command(0)
    assert "search=quick" in capsys.readouterr().err
    assert run_sweep("batch.size=8,16,24", "search=exact").table("points")["search"].to_pylist() == ["exact"] * 3
