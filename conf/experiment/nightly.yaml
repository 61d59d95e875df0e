# @package _global_
# Every MoE and hybrid model of the catalogue, for `sweep check`. See docs/nightly.md.
defaults:
  - override /parallel: auto
  - override /hardware: b200

batch:
  size: 1024

hydra:
  sweeper:
    params:
      model: >-
        deepseek-v2-lite, deepseek-v3, deepseek-v3.2, deepseek-v4-flash, deepseek-v4-pro, gemma-4-26b-a4b,
        glm-4.5-air, glm-4.7, glm-5, glm-5.1, glm-5.2, gpt-oss-120b, gpt-oss-20b, granite-3.0-1b-a400m,
        hy4-preview, kimi-k2, kimi-k2.5, kimi-k2.6, llama-4-maverick, llama-4-scout, mimo-v2-flash,
        minimax-m2.5, minimax-m2.7, minimax-m3, mixtral-8x22b, mixtral-8x7b, nemotron-3-nano-30b-a3b,
        nemotron-3-super-120b-a12b, nemotron-3-ultra-550b-a55b, nemotron-3.5-lightning-30b-a3b, nemotron-h-56b,
        olmoe-1b-7b, qwen1.5-moe-a2.7b, qwen3-235b-a22b, qwen3-30b-a3b, qwen3-coder-480b-a35b,
        qwen3-next-80b-a3b, qwen3-vl-235b-a22b, qwen3-vl-30b-a3b, qwen3.5-122b-a10b, qwen3.5-27b,
        qwen3.5-35b-a3b, qwen3.5-397b-a17b, qwen3.5-9b, qwen3.6-27b, qwen3.8-flash-next
      sequence.length: 4k,32k,128k
      task: pretrain,lora
      convention: exact,verl,maxtext,megatron
