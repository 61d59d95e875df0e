"""Exact training FLOPs of language models, layer by layer."""

from flopslib.errors import InputError
from flopslib.hardware import Device, find_device
from flopslib.loading import load
from flopslib.lora import LoRA
from flopslib.model import Model
from flopslib.recipe import Recipe
from flopslib.step import Step
from flopslib.workload import Batch

__all__ = ["Batch", "Device", "InputError", "LoRA", "Model", "Recipe", "Step", "find_device", "load"]
