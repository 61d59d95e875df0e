"""The activation count against what autograd saves in real models."""

import pytest

import flopslib
from flopslib.prediction.work import Work, work_of

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TOKENS, WIDTH, INNER, LAYERS, HEADS = 24, 64, 176, 2, 4
SIZES = {
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": HEADS,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "vocab_size": 100,
}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 40}


class FusedNorm(torch.autograd.Function):
    """Keeps what a fused RMS norm keeps: its input. Only the forward pass is run."""

    @staticmethod
    def forward(context, x, weight):
        context.save_for_backward(x)
        return torch.nn.functional.rms_norm(x, weight.shape, weight)


def autograd_saves(model):
    """Elements for each token, in distinct tensors that are not weights."""
    for module in model.modules():
        if type(module).__name__.endswith("RMSNorm"):
            module.forward = lambda x, module=module: FusedNorm.apply(x, module.weight)
    weights, saved = {p.untyped_storage().data_ptr() for p in model.parameters()}, {}

    def keep(tensor):
        storage = tensor.untyped_storage()
        if tensor.is_floating_point() and storage.data_ptr() not in weights:
            saved[storage.data_ptr()] = tensor, storage.nbytes() // tensor.element_size()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        model.train()(torch.arange(TOKENS)[None], use_cache=False)
    return sum(size for _, size in saved.values()) / TOKENS


def we_count(config, **recipe):
    work = work_of(flopslib.load(config), flopslib.Recipe(**recipe), [flopslib.Batch([TOKENS])])
    return Work(*work).saved.item() / TOKENS


def real(config):
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.for_model(**config))


# Besides what we count, eager code keeps each SiLU's result, the log-sum-exp of each head, and the rotary tables.
UNFUSED = LAYERS * (INNER + HEADS) + 2 * 16


@pytest.mark.parametrize("model_type", ["llama", "qwen3"])
def test_dense_models_match_exactly(model_type):
    config = {"model_type": model_type, **SIZES}
    assert we_count(config) + UNFUSED == autograd_saves(real(config))


def test_frozen_weights_keep_no_inputs():
    config = {"model_type": "llama", **SIZES}
    model = real(config)
    for name, parameter in model.named_parameters():
        parameter.requires_grad_(".mlp." not in name)
    assert we_count(config, frozen=["mlp"]) + UNFUSED == autograd_saves(model)


def test_experts_match_exactly():
    config = {"model_type": "qwen3_moe", **SIZES, **EXPERTS}
    # Eager code weights each expert's result, and so keeps it, sorted and unsorted; fused kernels weight its input.
    routing = EXPERTS["num_experts"] + 2
    unfused = LAYERS * (2 * (40 + 2 * WIDTH) + routing + HEADS) + 2 * 16
    assert we_count(config) + unfused == autograd_saves(real(config))
