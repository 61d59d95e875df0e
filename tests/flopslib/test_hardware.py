import pytest

import flopslib
from flopslib import InputError, catalogue, find_device, hardware
from flopslib.hardware import bundled_devices, device_id, utilisation


@pytest.mark.parametrize(
    ("name", "peak"),
    [
        ("NVIDIA H200", 989),
        ("NVIDIA GH200 480GB", 989),
        ("NVIDIA H20-3e", 148),
        (" nvidia  h20 ", 148),
        ("NVIDIA L40S", 362.05),
        ("H100 SXM", 989),
        ("TPU v5", 459),
        ("TPU v5 lite", 197),
        ("AMD Instinct MI250X", 191.5),
        ("TPU7x", 1153.5),
    ],
)
def test_whole_names_give_the_dense_peak_of_one_device(name, peak):
    assert find_device(name).peak_tflops() == peak


@pytest.mark.parametrize(
    ("tflops", "name", "precision", "share"),
    [(275.6, "NVIDIA B300 SXM6 AC", "bf16", 0.1225), (700, "h100-sxm", "fp8", 0.354), (700, "h100-sxm", "bf16", 0.708)],
)
def test_utilisation(tflops, name, precision, share):
    assert utilisation(tflops * 1e12, 1, 1, find_device(name).peak_tflops(precision)) == pytest.approx(share, rel=1e-3)


def test_a_rate_above_the_peak_is_flagged_and_not_clamped():
    step = flopslib.load("llama-3.1-8b").estimate([8192])
    with pytest.warns(UserWarning, match="above the peak.*precision"):
        assert step.mfu(step.train_flops / 1069e12, "h100-sxm", 1) == pytest.approx(1069 / 989)


@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("NVIDIA H100", "NVIDIA H100 80GB HBM3.*NVIDIA H100 NVL.*NVIDIA H100 PCIe"),
        ("AMD Instinct MI250X/MI250", "mi250 or mi250x"),
        ("NVIDIA L20Y", "NVIDIA L20"),
        ("", "nearest"),
    ],
)
def test_an_unknown_or_ambiguous_name_lists_near_names_and_the_override(name, near):
    with pytest.raises(InputError, match=f"{near}.*bf16_tflops"):
        find_device(name)


def test_a_missing_precision_is_refused():
    with pytest.raises(InputError, match="no fp8 peak"):
        find_device("a100-sxm-80gb").peak_tflops("fp8")


def test_a_peak_can_be_replaced_without_changing_the_catalogue():
    assert find_device("b200", bf16_tflops=2382).peak_tflops() == 2382
    assert find_device("b200").peak_tflops() == 2250
    with pytest.raises(InputError, match="bf16_tflops"):
        find_device("b200", bf16_tflop=1)


def test_a_device_can_be_added_as_a_file(tmp_path):
    (tmp_path / "mine.yaml").write_text("bf16_tflops: 500\ndevices_per_package: 2\n")
    assert find_device(tmp_path / "mine.yaml").peak_tflops() == 250


def test_one_look_up_parses_one_file(monkeypatch):
    parsed, entry = [], catalogue.entry
    monkeypatch.setattr(catalogue, "entry", lambda group, name: parsed.append(name) or entry(group, name))
    hardware._bundled.cache_clear()
    device_id.cache_clear()
    find_device("b200"), find_device("NVIDIA H100 PCIe")
    assert parsed == ["b200", "h100-pcie"]


def test_every_driver_name_finds_its_device():
    for key, device in bundled_devices().items():
        assert all(device_id(name) == key for name in device.device_names if "/" not in name)
