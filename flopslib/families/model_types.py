"""Where each built-in model type is described, as `module:class` within this package."""

MODEL_TYPES = {
    "deepseek_v3": "deepseek:DeepseekV3",
    "kimi_k2": "deepseek:DeepseekV3",
    "llama": "llama:Llama",
    "mistral": "llama:Mistral",
    "mixtral": "llama:Mixtral",
    "qwen2": "qwen:Qwen2",
    "qwen2_moe": "qwen:Qwen2Moe",
    "qwen3": "qwen:Qwen3",
    "qwen3_5": "qwen_hybrid:Qwen35",
    "qwen3_5_moe": "qwen_hybrid:Qwen35Moe",
    "qwen3_5_moe_text": "qwen_hybrid:Qwen35MoeText",
    "qwen3_5_text": "qwen_hybrid:Qwen35Text",
    "qwen3_moe": "qwen:Qwen3Moe",
    "qwen3_next": "qwen_hybrid:Qwen3Next",
}
