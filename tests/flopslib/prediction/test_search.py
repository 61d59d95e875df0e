"""The search against trying every choice."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import flopslib
from flopslib.prediction import Layout, Points, load_profile, predict
from flopslib.prediction.choices import CHOICES, SHORTEST_SLICE
from flopslib.prediction.grid import evaluate
from flopslib.prediction.layout import SHARDINGS, Plan
from flopslib.prediction.machine import Machine
from flopslib.prediction.single import cells
from flopslib.prediction.stacks import find_stack
from flopslib.prediction.work import work_of
from flopslib.recipe import RECOMPUTE

MODELS = {name: flopslib.load(name) for name in ("qwen3-0.6b", "llama-3.1-70b", "mixtral-8x7b", "qwen3-next-80b-a3b")}
RECIPES = [flopslib.Recipe(), flopslib.Recipe(lora=flopslib.LoRA(8)), flopslib.Recipe(forward_only=True)]
PINS = [{}, {"tp": 2}, {"pp": 2}, {"micro_batch": 2}, {"sharding": "fsdp"}, {"recompute": "full"}, {"vp": 2}, {"ep": 2}]


def fastest_of_all(model, recipe, machine, devices, length, rows, pinned):
    names = {"sharding": SHARDINGS, "recompute": RECOMPUTE}
    axes = CHOICES | {"sharding": range(len(SHARDINGS))}
    axes |= {key: [names[key].index(value) if key in names else value] for key, value in pinned.items()}
    axes |= {key: [n for n in axes[key] if devices % n == 0] for key in ("tp", "pp", "cp", "ep")}
    axes["cp"] = [cp for cp in axes["cp"] if cp == 1 or length / cp >= SHORTEST_SLICE]
    axes["tp"] = [tp for tp in axes["tp"] if tp <= machine.device.scaleup_domain]
    axes |= {"devices": [devices], "global_batch": [rows]}
    table = np.array(np.meshgrid(*(axes[key] for key in Plan._fields)), float).reshape(len(axes), -1)
    plan = Plan(*table)
    plain = ((plan.micro_batch == 1) | ("micro_batch" in pinned)) & ((plan.vp == 1) | ("vp" in pinned))
    table = table[:, (plan.dp >= 1) & ((plan.passes >= plan.pp) | plain)]
    first = np.zeros(table.shape[1], int)
    work = work_of(model, recipe, [flopslib.Batch([length])])
    found = evaluate(work, first, [machine], first, Plan(*table), load_profile())
    return found["step_time_s"][found["status"].codes == 0].min(initial=np.inf)


@pytest.fixture(autouse=True, scope="module")
def bound_at_every_level():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("flopslib.prediction.search.WORTH_BOUNDING", 0)
        yield


@settings(max_examples=60)
@given(
    st.sampled_from(list(MODELS.values())),
    st.sampled_from(RECIPES),
    st.sampled_from(["h100-sxm", "gb200", "mi300x", "tpu-v6e"]),
    st.sampled_from([8, 24, 64, 256]),
    st.sampled_from([1024, 4096, 32768]),
    st.sampled_from([16, 96, 1024]),
    st.sampled_from(PINS),
)
def test_finds_what_trying_everything_finds(model, recipe, hardware, devices, length, rows, pinned):
    device, point = flopslib.find_device(hardware), Points._make(np.array([[0]] * 5 + [[rows]]))
    axes = [device], [Layout(devices=devices, **pinned)], ["bf16"], ["default"]
    found = cells(predict(work_of(model, recipe, [flopslib.Batch([length])]), *axes, point, load_profile()), 0)
    machine = Machine(device, "bf16", find_stack("default", device))
    expected = fastest_of_all(model, recipe, machine, devices, length, rows, pinned)
    assert (found["step_time_s"] if found["status"] == "ok" else np.inf) == pytest.approx(expected, rel=1e-7)
    assert {key: found[key] for key in pinned} == pinned


def test_a_point_does_not_depend_on_its_neighbours():
    sequences = [flopslib.Batch([2048]), flopslib.Batch([30000, 2768], rows=1)]
    hardware = [flopslib.find_device(name) for name in ("a100-sxm-80gb", "b200")]
    layouts = [Layout(), Layout(devices=8), Layout(devices=64, tp=3), Layout(devices=128, pp=4, recompute="full")]
    axes = work_of(MODELS["qwen3-next-80b-a3b"], RECIPES[0], sequences), hardware, layouts, ["bf16", "fp8"], ["default"]
    table = np.indices((2, 2, 4, 2, 1, 1)).reshape(6, -1) + np.array([[0]] * 5 + [[128]])
    together = predict(*axes, Points(*table), load_profile())
    assert set(together["status"].codes) == {0, 1, 2}
    for point in range(table.shape[1]):
        assert cells(together, point) == cells(predict(*axes, Points(*table[:, [point]]), load_profile()), 0)


@pytest.mark.parametrize(("name", "devices"), [("qwen3-0.6b", 8), ("llama-3.1-70b", 32), ("kimi-k2", 512)])
def test_auto_sizes_the_cluster(name, devices):
    # The first power of two on which 16 bytes a parameter fill no more than half of 80 GB.
    found = flopslib.load(name).estimate([4096] * 512).predict("h100-sxm")
    assert found.layout.devices == devices
    assert 0.15 < found.mfu < 0.65


def test_auto_devices_make_room_for_what_is_pinned():
    step = MODELS["qwen3-0.6b"].estimate([4096] * 64)
    assert step.predict("h100-sxm", tp=4, pp=3).layout.devices == 24
    assert MODELS["qwen3-0.6b"].estimate([512] * 2).predict("h100-sxm", tp=1, pp=1).layout.devices == 2
