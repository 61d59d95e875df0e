"""MFU in the logs of the Hugging Face `Trainer`."""

import time
import warnings
from typing import Any, Unpack

import torch
from transformers import TrainerCallback

from flopslib.errors import InputError
from flopslib.hardware import Device
from flopslib.integrations.local_device import local_device
from flopslib.integrations.meter import Meter
from flopslib.integrations.torch_model import images_of, lengths_of, recipe_of
from flopslib.recipe import RecipeKeywords


class MfuCallback(TrainerCallback):  # type: ignore[misc, unused-ignore]
    """Adds a `Meter`'s figures to each training log. The time includes loading data, but not evaluation or saving."""

    def __init__(
        self, hardware: str | Device | None = None, precision: str | None = None, **recipe: Unpack[RecipeKeywords]
    ) -> None:
        self._device, self._precision, self._recipe = local_device(hardware), precision, recipe
        self._hook: Any = None

    def attach(self, trainer: Any) -> None:
        """Join a trainer ahead of its reporters. From `callbacks=`, it runs after W&B and TensorBoard have logged."""
        trainer.callback_handler.callbacks.insert(1, self)

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        model, parallel = kwargs["model"], getattr(args, "parallelism_config", None)
        if getattr(parallel, "cp_size", 1) * getattr(parallel, "sp_size", 1) > 1:
            raise InputError("Under context parallelism a rank sees no whole sequence. Use a Meter on the batches.")
        precision = self._precision or ("fp16" if args.fp16 else "bf16")
        devices = args.world_size * max(1, args.n_gpu)
        self._meter = Meter(model.config, self._device, devices, precision, **(recipe_of(model) | self._recipe))
        self._copies = getattr(parallel, "tp_size", 1) if parallel else getattr(model, "tp_size", None) or 1
        if args.world_size == 1:
            self._check_trainable(model)
        self._remove_hook()
        uncompiled: Any = torch.compiler.disable
        self._hook = model.register_forward_pre_hook(uncompiled(self._count), with_kwargs=True)
        self._seconds, self._since = 0.0, time.perf_counter()

    def _check_trainable(self, model: Any) -> None:
        counted = self._meter.model.trainable_parameters(self._meter.recipe)
        real = sum(getattr(weight, "ds_numel", weight.numel()) for weight in model.parameters() if weight.requires_grad)
        if counted and abs(real / counted - 1) > 0.01:
            advice = "Pass lora= or frozen= to MfuCallback."
            warnings.warn(f"The model trains {real:,} parameters, but MFU counts {counted:,}. {advice}", stacklevel=2)

    def _count(self, model: Any, positional: tuple[Any, ...], inputs: dict[str, Any]) -> None:
        if model.training and torch.is_grad_enabled():
            inputs = dict(zip(("input_ids",), positional, strict=False)) | inputs
            tower = self._meter.model.architecture and self._meter.model.architecture.vision
            if lengths := lengths_of(inputs):
                self._meter.add(lengths, (images_of(inputs, tower.side) or None) if tower else None)

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if (control.should_log or control.should_evaluate or control.should_save) and args.device.type != "cpu":
            # Kernels that are still queued belong to this step.
            getattr(getattr(torch, args.device.type, None), "synchronize", lambda: None)()
        now = time.perf_counter()
        self._seconds, self._since = self._seconds + now - self._since, now

    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if self._hook and "loss" in kwargs["logs"] and self._seconds:
            if torch.distributed.is_available() and torch.distributed.is_initialized():
                totals = torch.tensor([float(self._meter.flops), self._meter.tokens], device=args.device)
                torch.distributed.all_reduce(totals)
                self._meter.flops, self._meter.tokens = (round(total / self._copies) for total in totals.tolist())
            figures, self._seconds = self._meter.read(self._seconds), 0.0
            kwargs["logs"].update(figures)
            state.log_history[-1].update(figures)

    def on_evaluate(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._since = time.perf_counter()

    on_save = on_evaluate

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._remove_hook()

    def _remove_hook(self) -> None:
        if self._hook:
            self._hook = self._hook.remove()
