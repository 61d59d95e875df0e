"""What the trace does not run, against the weights that `transformers` and peft build for it."""

import pytest

for package in ("torch", "transformers", "peft"):
    pytest.importorskip(package)

import peft  # noqa: E402
import torch  # noqa: E402
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText  # noqa: E402
from transformers.modeling_layers import MtpModel  # noqa: E402

import flopslib  # noqa: E402
from flopslib.verify import configs  # noqa: E402

STEP = {"num_nextn_predict_layers": 1, "num_hidden_layers": 4, "sliding_window": 512}
STEP["layer_types"] = ["full_attention"] * 4 + ["sliding_attention"]


def real_model(config):
    auto = AutoModelForImageTextToText if "text_config" in config else AutoModelForCausalLM
    with torch.device("meta"):
        return auto.from_config(configs.parse(config))


@pytest.mark.parametrize(
    "config",
    [
        {"model_type": "deepseek_v3", "num_hidden_layers": 4},
        {"model_type": "glm4_moe", "num_hidden_layers": 2},
        {"model_type": "ernie4_5_moe", "num_hidden_layers": 2},
        {"model_type": "qwen4_moe_text", "num_hidden_layers": 4, "num_mtp_layers": 1},
        {"model_type": "step3p7", "text_config": STEP},
    ],
    ids=lambda config: config["model_type"],
)
def test_multi_token_prediction_has_the_weights_of_the_real_one(config):
    config = config | {"num_nextn_predict_layers": 1}
    with torch.device("meta"):
        real = MtpModel(real_model(config), 1).layers
    table = flopslib.load(config).estimate([1], mtp_layers=1).to_pandas()
    assert table[table.component.str.startswith("mtp")].parameters.sum() == sum(map(torch.numel, real.parameters()))


@pytest.mark.parametrize("model_type", ["qwen3_moe", "gpt_oss", "llama4_text", "deepseek_v3"])
def test_adapters_on_experts_have_the_weights_that_peft_gives_them(model_type):
    config = {"model_type": model_type, "num_hidden_layers": 4}
    real, targets = real_model(config), ["experts.gate_up_proj", "experts.down_proj"]
    with torch.device("meta"):
        peft.inject_adapter_in_model(peft.LoraConfig(r=8, target_modules=[], target_parameters=targets), real)
    trained = sum(weight.numel() for weight in real.parameters() if weight.requires_grad)
    for names in (targets, "experts"):
        assert flopslib.load(config).estimate([1], lora=flopslib.LoRA(8, names)).trainable_parameters == trained


@pytest.mark.parametrize("module", ["conv1d", "k_proj", "gate_proj"])
def test_a_frozen_module_holds_the_real_weights_under_that_name(module):
    config = {"model_type": "inkling2", "text_config": {"num_hidden_layers": 6}}
    rest = [weight for path, weight in real_model(config).named_parameters() if f".{module}." not in path]
    assert flopslib.load(config).estimate([1], frozen=[module]).trainable_parameters == sum(map(torch.numel, rest))
