"""The sharded sweeper against stock Hydra, which composes every point."""

import itertools

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from sweep.grid import factor as factoring
from sweep.grid.composer import Composer, job_values
from sweep.grid.request import Request

FILES = {
    "model/child.yaml": "defaults: [qwen3-0.6b, _self_]\nnum_hidden_layers: 3\n",
    "model/wide.yaml": "model_type: llama\nnum_hidden_layers: 2\nintermediate_size: ${sequence.length}\n",
    "sequence/by_batch.yaml": "length: ${batch.size}\n",
    "sequence/self.yaml": "length: 512\ndocument_length: ${.length}\n",
    "batch/selected.yaml": "size: ${oc.select:task.rank,8}\n",
    "hardware/global.yaml": "# @package _global_\nhardware: {name: G, bf16_tflops: 9}\nbatch: {size: 24}\n",
    "experiment/long.yaml": "# @package _global_\ndefaults:\n  - override /task: lora\nsequence: {length: 640}\n",
    "experiment/thin.yaml": "# @package _global_\nmodel: {num_hidden_layers: 5}\nprecision: fp16\n",
    "batch/near.yaml": "# @package _global_\ndefaults:\n  - /limits: ${task}\nbatch: {size: 8}\n",
    "limits/pretrain.yaml": "# @package _global_\nbudget: {tokens: 1000}\n",
    "limits/lora.yaml": "# @package _global_\nbudget: {tokens: 2000}\n",
}
AXES = {
    "model": ["qwen3-0.6b", "mixtral-8x7b", "child", "wide"],
    "model.num_hidden_layers": ["2", "4"],
    "sequence": ["full", "packed", "by_batch", "self"],
    "sequence.length": ["1k", "1024", "300"],
    "batch": ["default", "selected", "near"],
    "batch.size": ["16", "32"],
    "task": ["pretrain", "lora"],
    "hardware": ["h100-sxm", "b200", "global"],
    "hardware.memory_gb": ["40", "${batch.size}"],
    "experiment": ["long", "thin"],
    "parallel.devices": ["8", "16"],
    "budget": ["{tokens:5}", "{price_per_device_hour:2}"],
    "convention": ["exact", "verl"],
}


def grids(most_axes):
    def axis(key):
        values = st.lists(st.sampled_from(AXES[key]), min_size=2, max_size=2, unique=True)
        return values.map(lambda chosen: f"{key}={','.join(chosen)}")

    keys = st.lists(st.sampled_from(list(AXES)), min_size=2, max_size=most_axes, unique=True)
    return keys.flatmap(lambda chosen: st.tuples(*map(axis, chosen)))


@pytest.fixture
def config_dir(write, tmp_path):
    for name, text in FILES.items():
        write(f"conf/{name}", text)
    return str(tmp_path / "conf")


@settings(max_examples=25, phases=[Phase.generate])
@given(overrides=grids(4))
def test_factored_sections_equal_stock_composition_without_the_safety_net(config_dir, overrides):
    composer = Composer([config_dir])
    axes = Request(composer, overrides).axes
    try:
        factors = factoring._Grid(composer, axes).factors()
    except factoring._CannotFactorError:
        assert "near" in str(overrides)
        return
    for place in itertools.product(*(range(len(axis)) for axis in axes)):
        stock = job_values(composer.compose([axis.override(n) for axis, n in zip(axes, place, strict=True)]))
        for section, (numbers, found) in factors.items():
            combinations = list(itertools.product(*(range(len(axes[n])) for n in numbers)))
            assert found[combinations.index(tuple(place[n] for n in numbers))].value == stock.get(section), place


@settings(max_examples=6, phases=[Phase.generate])
@given(overrides=grids(3), shard_size=st.sampled_from([1, 3, 100]))
def test_both_sweepers_write_the_same_tables(run_sweep, tables, config_dir, overrides, shard_size):
    grid = ["--config-dir", config_dir, "hardware.fp16_tflops=9", *overrides]
    sharded = tables(run_sweep(*grid, f"hydra.sweeper.shard_size={shard_size}").folder)
    basic = tables(run_sweep(*grid, "hydra/sweeper=basic").folder)
    for ours, stock in zip(sharded, basic, strict=True):
        pd.testing.assert_frame_equal(ours, stock, rtol=1e-12)


def test_an_ordinary_grid_is_not_composed_point_by_point(run_sweep, monkeypatch):
    monkeypatch.delattr(factoring._Grid, "composed_one_by_one")
    run = run_sweep("experiment=families", "model=qwen3-8b,gpt2", "task=pretrain,lora", "hydra.sweeper.shard_size=9")
    assert run.manifest["points"] == 16


@pytest.mark.parametrize("odd", ["~budget.tokens", "task.targets.0=q_proj", "hardware.vendor=${hydra:job.name}"])
def test_what_cannot_be_factored_is_composed_point_by_point(run_sweep, tables, odd):
    points, _ = tables(run_sweep("task=lora", "budget.tokens=5", "batch.size=8,16", odd).folder)
    assert list(points.global_batch) == [8, 16]
    assert ("q_proj" in points.task[0]) == ("q_proj" in odd)
