"""The model types that can be counted."""

from flopslib.errors import InputError, unknown
from flopslib.families import deepseek, llama, qwen, qwen_hybrid
from flopslib.families.base import Family

FAMILIES: dict[str, type[Family]] = {
    "deepseek_v3": deepseek.DeepseekV3,
    "kimi_k2": deepseek.DeepseekV3,
    "llama": llama.Llama,
    "mistral": llama.Mistral,
    "mixtral": llama.Mixtral,
    "qwen2": qwen.Qwen2,
    "qwen2_moe": qwen.Qwen2Moe,
    "qwen3": qwen.Qwen3,
    "qwen3_moe": qwen.Qwen3Moe,
    "qwen3_next": qwen_hybrid.Qwen3Next,
    "qwen3_5": qwen_hybrid.Qwen35,
    "qwen3_5_text": qwen_hybrid.Qwen35Text,
    "qwen3_5_moe": qwen_hybrid.Qwen35Moe,
    "qwen3_5_moe_text": qwen_hybrid.Qwen35MoeText,
}


def family_of(model_type: str) -> type[Family]:
    if not model_type:
        raise InputError("The config has no model_type.")
    if model_type not in FAMILIES:
        raise unknown("model type", model_type, FAMILIES, "A model's own count can stand in: see flops_function.")
    return FAMILIES[model_type]
