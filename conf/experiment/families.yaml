# @package _global_
# One released model of every family in the catalogue.
defaults:
  - override /parallel: auto

batch:
  size: 1024

hydra:
  sweeper:
    params:
      model: llama-3.1-8b,mistral-7b-v0.3,mixtral-8x7b,qwen3-0.6b,qwen3-30b-a3b,qwen3-next-80b-a3b,qwen3.5-27b,deepseek-v3,kimi-k2
      sequence.length: 4k,32k
      hardware: h100-sxm,b200
