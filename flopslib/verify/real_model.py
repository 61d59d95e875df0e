"""Build the real `transformers` model on the meta device, and trace one training step of it."""

import importlib
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import nn
from transformers.pytorch_utils import Conv1D

from flopslib.errors import InputError
from flopslib.lora import ALL_LINEAR, LoRA
from flopslib.verify import configs
from flopslib.verify.inputs import model_inputs
from flopslib.verify.literals import LiteralsKeepValues
from flopslib.verify.recurrences import counting_recurrences
from flopslib.verify.tracer import Tracer, Work
from flopslib.verify.values import META
from flopslib.workload import Grid


class CannotTrace(InputError):
    """The real model cannot be built, run or counted with this config, so there is nothing to compare."""


@dataclass(frozen=True)
class Trace:
    class_name: str
    layers: str
    """The path of the list of decoder layers."""
    parameters: dict[str, int]
    """By path, without LoRA's."""
    trainable_parameters: int
    linear: list[str]
    """The paths of the linear modules."""
    works: list[Work]

    def layer_of(self, path: str) -> int | None:
        inside = path.startswith(f"{self.layers}.")
        return int(path.removeprefix(f"{self.layers}.").partition(".")[0]) if inside else None


def text_settings(source: Any) -> dict[str, Any]:
    """The decoder's config as `transformers` fills it in."""
    with _attempt("read the config"):
        return dict(configs.parse(configs.read(source)).get_text_config().to_dict())


def trace(source: Any, seq_len: int, images: Sequence[Grid], lora: LoRA | None) -> Trace:
    tracer = Tracer()
    with _attempt("read the config"):
        values = configs.read(source)
        config = configs.parse(values)
    with _attempt("build the model"), META, LiteralsKeepValues(), tracer:
        model = _build(config, has_tower=values.get("vision_config") is not None)
    parameters = {path: parameter.numel() for path, parameter in model.named_parameters()}
    layers, linear = _layer_list(model), list(_linear_modules(model))
    if lora:
        with _attempt("add LoRA"), META:
            _adapt(model, lora)
    following, recurrences = tracer.following(model), counting_recurrences(model, tracer)
    with _attempt("trace the model"), following, recurrences, META, LiteralsKeepValues(), tracer:
        logits = model.train()(**model_inputs(model, seq_len, images, tracer), use_cache=False).logits
        if logits.requires_grad:
            logits.sum().backward()
    trainable = sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
    return Trace(type(model).__name__, layers, parameters, trainable, linear, tracer.works)


@contextmanager
def _attempt(action: str) -> Iterator[None]:
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:  # Model code fails in every way on a config that it cannot run.
        reason = f"{type(error).__name__}: {' '.join(str(error).split()):.300}"
        raise CannotTrace(f"Cannot {action} with transformers {transformers.__version__} ({reason}).") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


class _WithHead(nn.Module):
    """A decoder that `transformers` gives a head only inside a vision-language model."""

    def __init__(self, decoder: Any) -> None:
        super().__init__()
        self.model, self.config, table = decoder, decoder.config, decoder.get_input_embeddings()
        self.lm_head = nn.Linear(table.embedding_dim, table.num_embeddings, bias=False)
        if getattr(self.config, "tie_word_embeddings", False):
            self.lm_head.weight = table.weight

    def get_decoder(self) -> Any:
        return self.model

    def get_output_embeddings(self) -> nn.Module:
        return self.lm_head

    def forward(self, **inputs: Any) -> Any:
        logits = self.lm_head(self.model(**inputs).last_hidden_state)
        return transformers.modeling_outputs.CausalLMOutput(logits=logits)


def _build(config: Any, has_tower: bool) -> Any:
    options: dict[str, Any] = {"attn_implementation": "eager", "dtype": torch.float32}
    causal, with_images = transformers.AutoModelForCausalLM, transformers.AutoModelForImageTextToText
    choices: Any = (with_images, causal) if has_tower else (causal, with_images)
    if auto := next((auto for auto in choices if type(config) in auto._model_mapping), None):
        model = auto.from_config(config, trust_remote_code=False, **options)
    else:
        model = _WithHead(_bare_decoder(config)._from_config(config, **options))
    for module in model.modules():
        if hasattr(module, "config") and hasattr(module, "num_experts"):
            # Exactly the top k experts for each token, in one product and whatever the router picks.
            module.config._experts_implementation = "batched_mm"
    return model


def _bare_decoder(config: Any) -> Any:
    if type(config) in transformers.MODEL_MAPPING:
        return transformers.MODEL_MAPPING[type(config)]
    code = importlib.import_module(type(config).__module__.replace(".configuration_", ".modeling_"))
    return getattr(code, type(config).__name__.removesuffix("Config") + "Model")


def _layer_list(model: Any) -> str:
    lists = [module for module in model.get_decoder().modules() if isinstance(module, nn.ModuleList)]
    largest = max(lists, key=lambda layers: sum(parameter.numel() for parameter in layers.parameters()))
    return next(str(path) for path, module in model.named_modules() if module is largest)


def _linear_modules(model: nn.Module) -> dict[str, nn.Module]:
    # A subclass with a constructor of its own, such as a router, is more than the linear map that peft expects.
    plain = (nn.Linear.__init__, Conv1D.__init__)
    modules = ((path, module) for path, module in model.named_modules() if type(module).__init__ in plain)
    return {path: module for path, module in modules if module.get_parameter("weight").numel()}


def _adapt(model: Any, lora: LoRA) -> None:
    import peft

    def is_named(path: str, target: str) -> bool:
        return f".{path}".endswith(f".{target}")

    linear = _linear_modules(model)
    only_by_name = nn.Embedding | nn.Conv2d | nn.Conv3d
    others = {path: module for path, module in model.named_modules() if isinstance(module, only_by_name)}
    paths = []
    for target in lora.targets:
        if target == ALL_LINEAR:
            paths += [path for path, module in linear.items() if module is not model.get_output_embeddings()]
        elif named := [path for path in linear | others if is_named(path, target)]:
            paths += named
        else:
            raise CannotTrace(f"LoRA on {target!r} cannot be traced: in the real model it is no linear module.")
    # In a bare container, peft takes the names as given and does not redirect them to the fused experts.
    config = peft.LoraConfig(r=lora.rank, target_modules=[f"0.{path}" for path in paths], init_lora_weights=False)
    peft.inject_adapter_in_model(config, nn.Sequential(model))
