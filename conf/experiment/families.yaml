# @package _global_
# One released model of every family in the catalogue.
defaults:
  - override /parallel: auto

batch:
  size: 1024

hydra:
  sweeper:
    params:
      model: >-
        aya-23-8b, deepseek-v2-lite, deepseek-v3, deepseek-v3.2, deepseek-v4-flash, gemma-2b, gemma-2-9b, gemma-3-1b,
        gemma-3-27b, gemma-4-26b-a4b, glm-4.5-air, glm-5, gpt2, gpt-oss-120b, granite-3.0-1b-a400m, granite-3.3-8b,
        hy4-preview, kimi-k2, kimi-k2.5, llama-3.1-8b, llama-4-scout, mimo-7b, mimo-v2-flash, minimax-m2.5, minimax-m3,
        ministral-3-3b, mistral-7b-v0.3, mixtral-8x7b, mpt-7b, nemotron-3-nano-30b-a3b, nemotron-4-15b, olmo-2-7b,
        olmo-3-7b, olmoe-1b-7b, phi-4, qwen1.5-moe-a2.7b, qwen2.5-7b, qwen2.5-vl-7b, qwen3-0.6b, qwen3-30b-a3b,
        qwen3-next-80b-a3b, qwen3-vl-8b, qwen3-vl-30b-a3b, qwen3.5-27b, qwen3.5-35b-a3b, qwen3.8-flash-next,
        redpajama-3b, starcoder2-7b
      sequence.length: 4k,32k
      hardware: h100-sxm,b200
