"""Exact training FLOPs of language models, layer by layer."""

from flopslib.errors import InputError
from flopslib.hardware import Device, find_device
from flopslib.loading import load
from flopslib.lora import LoRA
from flopslib.model import Model
from flopslib.step import Prediction, Step

__all__ = ["Device", "InputError", "LoRA", "Model", "Prediction", "Step", "find_device", "load"]
