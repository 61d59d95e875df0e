defaults:
  - _self_
  - model: qwen3-8b
  - sequence: full
  - batch: default
  - task: pretrain
  - hardware: h100-sxm
  - parallel: auto
  - experiment: null
  - override hydra/sweeper: sharded
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

precision: bf16
convention: exact
stack: default
# How open keys of `parallel` are settled: exact or quick. Null is exact, but for a large grid, which says so.
search: null
# A profile that `sweep calibrate` wrote.
calibration: null
budget:
  tokens: null
  price_per_device_hour: null

hydra:
  # Jobs write parts of the two tables, and no folder or log of their own.
  output_subdir: null
  run:
    dir: ""
  sweep:
    # Empty means a new folder in outputs/.
    dir: ${hydra.run.dir}
    subdir: ""
