import copy
import pickle
import subprocess
import sys
from types import SimpleNamespace

import pytest

import flopslib
from flopslib.integrations.megatron_bridge import FlopsFunction, attach
from flopslib.integrations.meter import Meter
from flopslib.integrations.verl import FlopsCounter

CONFIG = {
    "model_type": "llama",
    "vocab_size": 100,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}


def by_hand(lengths):
    weights = 2 * (4 * 32 * 32 + 3 * 32 * 64) + 100 * 32
    return sum(6 * weights * n + 6 * 2 * 32 * n * (n + 1) for n in lengths)


def fake_torch(monkeypatch, name):
    cuda = SimpleNamespace(is_available=lambda: True, get_device_name=lambda: name)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    monkeypatch.delenv("FLOPSLIB_HARDWARE", raising=False)


def test_importing_flopslib_loads_no_integration():
    code = "import sys, flopslib; print([name for name in sys.modules if 'integrations' in name or name == 'torch'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_the_verl_counter_gives_tflops_and_the_peak_of_the_local_device(monkeypatch):
    fake_torch(monkeypatch, "NVIDIA H200")
    counter = FlopsCounter(SimpleNamespace(**CONFIG))
    achieved, promised = counter.estimate_flops([10, 0, 30], 2.0, images_seqlens=None)
    assert (achieved, promised) == (pytest.approx(by_hand([10, 30]) / 2e12), 989)
    assert counter.estimate_flops([], 1.0, images_seqlens=[]) == (0, 989)


def test_an_unknown_device_is_refused_before_training_starts(monkeypatch):
    fake_torch(monkeypatch, "NVIDIA H100")
    for counter in (FlopsCounter, Meter):
        with pytest.raises(flopslib.InputError, match=r"NVIDIA H100 NVL.*FLOPSLIB_HARDWARE"):
            counter(CONFIG)
    monkeypatch.setenv("FLOPSLIB_HARDWARE", "h100-pcie")
    assert FlopsCounter(CONFIG).estimate_flops([8], 1.0)[1] == 756


def test_the_verl_counter_counts_images_by_their_patches():
    model = flopslib.load("qwen3.5-9b")
    achieved, _ = FlopsCounter(model, hardware="b200").estimate_flops([900], 1.0, images_seqlens=[1024, 240, 240])
    assert achieved * 1e12 == pytest.approx(model.estimate([900], images=[(1, 32, 32), (2, 4, 60)]).train_flops)


def test_the_bridge_function_counts_a_global_batch_and_survives_copying():
    function = FlopsFunction(CONFIG, seq_len=64)
    assert pickle.loads(pickle.dumps(function))(8) == copy.deepcopy(function)(8) == by_hand([64] * 8)


def test_the_bridge_hooks_count_a_packed_batch_from_its_sums():
    provider, lengths = SimpleNamespace(seq_length=64, mtp_num_layers=None), [3, 61, 20, 44]
    attach(provider, CONFIG)
    hook = provider._get_num_floating_point_operations_with_runtime_stats
    cross = {"cross_seqlen_sum": None, "cross_seqlen_product_sum": None}
    assert hook(batch_size=2, seqlen_sum=128, seqlen_squared_sum=sum(n * n for n in lengths), **cross) == by_hand(
        lengths
    )
    assert hook(batch_size=2, seqlen_sum=None, seqlen_squared_sum=None, **cross) == by_hand([64, 64])
    assert provider._get_num_floating_point_operations(2) == by_hand([64, 64])


def test_the_meter_adds_micro_batches_and_starts_again():
    meter = Meter(CONFIG, "h100-sxm", devices=2, precision="fp8")
    meter.add([10, 20])
    meter.add(iter([30]))
    figures = meter.read(seconds=0.5)
    assert figures["mfu"] == pytest.approx(by_hand([10, 20, 30]) / 1979e12)
    assert figures["mfu_bf16"] == pytest.approx(by_hand([10, 20, 30]) / 989e12)
    assert figures["tokens_per_s_per_device"] == 60
    assert meter.read()["tokens_per_s_per_device"] == 0
