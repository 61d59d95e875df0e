"""Time and memory against derivations."""

import pytest

import flopslib
from flopslib import InputError, LoRA
from flopslib.prediction import STACKS, load_profile

PLAIN = {"tp": 1, "pp": 1, "cp": 1, "ep": 1, "vp": 1, "micro_batch": 1, "sharding": "zero1", "recompute": "none"}
ROOMY = flopslib.find_device("h100-sxm", memory_gb=1e6)
LLAMA, QWEN_MOE = flopslib.load("llama-3.1-8b"), flopslib.load("qwen3-30b-a3b")


def predict(model=LLAMA, hardware=ROOMY, devices=8, rows=64, length=4096, recipe=None, **options):
    return model.estimate([length] * rows, **recipe or {}).predict(hardware, devices, **PLAIN | options)


def state(prediction):
    return prediction.memory_gb - prediction.memory_parts_gb["activations"]


def test_parts_add_up():
    found = predict(QWEN_MOE, devices=32, tp=2, pp=2, ep=4, recompute="full")
    assert min(found.time_parts_s.values()) > 0
    assert sum(found.time_parts_s.values()) == pytest.approx(found.step_time_s)
    assert sum(found.memory_parts_gb.values()) == pytest.approx(found.memory_gb)
    assert found.step_time_low_s < found.step_time_s < found.step_time_high_s


def test_state_follows_the_zero_paper():
    # Rajbhandari et al. 2020, figure 1: 16, 4 + 12/N and 16/N bytes for each parameter.
    billions = LLAMA.parameters / 1e9
    assert state(predict(devices=64, sharding="none")) == pytest.approx(16 * billions)
    assert state(predict(devices=64)) == pytest.approx((4 + 12 / 64) * billions)
    two_layers = 2 * 2 * billions / 32
    assert state(predict(devices=64, sharding="fsdp")) == pytest.approx(16 / 64 * billions + two_layers)


def test_activations_follow_the_megatron_paper():
    # Korthikanti et al. 2022, equation 4: 34 sbh / t bytes a layer, of which 2 are dropout masks.
    gpt = flopslib.load({"model_type": "gpt2", "n_embd": 12288, "n_layer": 96, "n_head": 96, "vocab_size": 8})
    expected = 32 * 1024 * 12288 * 96 / 8 / 1e9
    assert predict(gpt, length=1024, tp=8).memory_parts_gb["activations"] == pytest.approx(expected, rel=0.005)


def test_expert_parallelism_splits_only_the_experts():
    experts = 48 * 128 * 3 * 2048 * 768
    expected = 2 * (QWEN_MOE.parameters - experts + experts / 8) / 1e9
    assert predict(QWEN_MOE, ep=8).memory_parts_gb["weights"] == pytest.approx(expected)


def test_lora_keeps_state_for_the_adapters_alone():
    lora = LoRA(16, ["q_proj", "v_proj"])
    found, trained = predict(recipe={"lora": lora}, sharding="none"), 32 * 16 * (3 * 4096 + 1024)
    assert found.memory_parts_gb["optimizer"] == pytest.approx(12 * trained / 1e9)
    assert found.step_time_s < 0.8 * predict().step_time_s


def test_a_forward_pass_keeps_only_weights_and_takes_a_third():
    found = predict(recipe={"forward_only": True})
    assert state(found) == pytest.approx(2 * LLAMA.parameters / 1e9)
    assert found.step_time_s / predict().step_time_s == pytest.approx(1 / 3, rel=0.1)
    assert "forward passes alone" in found.extrapolated


def test_recomputation_trades_time_for_memory():
    none, selective, full = (predict(recompute=name) for name in ("none", "selective", "full"))
    assert none.step_time_s < selective.step_time_s < full.step_time_s
    assert none.memory_gb > selective.memory_gb > full.memory_gb
    counted = LLAMA.estimate([4096], recompute="full")
    assert full.hfu / full.mfu == pytest.approx(counted.hardware_flops / counted.train_flops)


@pytest.mark.parametrize("vp", [1, 4])
def test_bubble_is_near_the_textbook_share(vp):
    # Narayanan et al. 2021: (p - 1) / (v m) of the busy time.
    even = flopslib.load({"model_type": "llama", "vocab_size": 8})
    parts = predict(even, rows=16, pp=8, vp=vp).time_parts_s
    busy = sum(parts.values()) - parts["bubble"] - parts["optimizer"]
    assert parts["bubble"] / busy == pytest.approx(7 / (vp * 16), rel=0.2)


def test_a_slower_network_matters_only_beyond_a_node():
    slow = flopslib.find_device(ROOMY, scaleout_bw_gbs=1)
    assert predict(hardware=slow, sharding="fsdp") == predict(sharding="fsdp")
    assert predict(hardware=slow, devices=16, sharding="fsdp").mfu < predict(devices=16, sharding="fsdp").mfu / 2


def test_the_convention_changes_mfu_and_not_time():
    exact, verl = (predict(length=32768, recipe={"convention": name}) for name in ("exact", "verl"))
    assert exact.step_time_s == verl.step_time_s


def test_padding_costs_as_much_as_tokens():
    padded = predict(length=1024, recipe={"pad_to": 4096})
    assert padded.step_time_s == predict().step_time_s
    assert padded.mfu < predict().mfu / 4


def test_images_and_mtp_add_time():
    model = flopslib.load("qwen3.5-9b")
    for recipe in ({"images": [(1, 64, 64)] * 64}, {"mtp_layers": 1}):
        assert predict(model, recipe=recipe).step_time_s > 1.03 * predict(model).step_time_s


@pytest.mark.parametrize("name", flopslib.catalogue.names("hardware"))
def test_no_device_is_predicted_above_its_peak(name):
    device = flopslib.find_device(name)
    found = LLAMA.estimate([4096] * 256).predict(device, precision="bf16" if device.bf16_tflops else "fp16")
    assert 0.1 < found.mfu <= found.hfu < 0.9


@pytest.mark.parametrize("stack", STACKS)
def test_every_stack_is_within_the_published_span(stack):
    assert 0.3 < predict(stack=stack).mfu < 0.65


def test_says_what_it_has_no_data_for():
    assert predict().extrapolated is None
    new, known = predict(hardware=flopslib.Device(name="prototype", bf16_tflops=500), sharding="fsdp"), predict()
    assert "prototype" in new.extrapolated and "memory_bw_gbs" in new.extrapolated
    assert new.step_time_high_s / new.step_time_low_s > known.step_time_high_s / known.step_time_low_s


def test_a_model_with_only_its_own_count():
    class Secret:
        def _get_num_floating_point_operations(self, batch_size):
            return 6 * 8 * 10**9 * 4096 * batch_size

    found = predict(flopslib.load(Secret()))
    assert found.mfu == pytest.approx(predict().mfu, rel=0.2)
    assert "without an architecture" in found.extrapolated


def test_budget():
    found = predict(token_budget=1e12, price_per_device_hour=2.5)
    hours = 1e12 / (64 * 4096) * found.step_time_s / 3600
    assert (found.days, found.device_hours, found.cost) == pytest.approx((hours / 24, 8 * hours, 20 * hours))
    assert predict(token_budget=1e12).cost is None


def test_what_does_not_fit_has_no_speed():
    found = predict(hardware="h100-sxm", sharding="none")
    assert (found.fits, found.mfu, found.step_time_s) == (False, None, None)
    assert found.memory_gb > 128


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tp": 3}, "does not divide devices"),
        ({"tp": 64, "devices": 64}, "attention heads"),
        ({"ep": 2}, "no experts"),
        ({"model": QWEN_MOE, "ep": 3, "devices": 6, "rows": 6}, "does not divide the experts"),
        ({"model": QWEN_MOE, "ep": 8, "pp": 2}, "pp x ep"),
        ({"vp": 2}, "no pipeline"),
        ({"pp": 8, "vp": 8}, "exceeds the layers"),
        ({"rows": 12}, "global batch"),
        ({"tp": 0}, "tp is 0"),
        ({"tpp": 2}, "Did you mean"),
        ({"sharding": "zero9"}, "zero1"),
        ({"stack": "torchtitam"}, "torchtitan"),
        ({"hardware": "a100-sxm-80gb", "precision": "fp8"}, "no fp8 peak"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        predict(**options)


def test_a_profile_survives_its_file(tmp_path):
    (path := tmp_path / "profile.yaml").write_text(load_profile().to_yaml())
    assert load_profile(path).digest == load_profile().digest
    path.write_text("offsets: {all: {matmull: 1}}")
    with pytest.raises(InputError, match="'matmul'"):
        load_profile(path)


def test_no_offset_breaks_the_peak(tmp_path):
    (path := tmp_path / "profile.yaml").write_text("offsets: {all: {matmul: 30, attention: 30, busy: 30}}")
    assert predict().mfu < predict(profile=path).mfu < 1
