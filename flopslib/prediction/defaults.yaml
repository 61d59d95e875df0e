# Written by flopslib, which may replace this file.
format: 1
runs: 245
table: b7a20e31c562ae46
ranges:
  dense: [0.886, 1.115]
  moe: [0.744, 1.314]
covered: [ampere chips, bf16, blackwell chips, cdna3 chips, cdna4 chips, dense models, experts, fp16, fp8, frozen weights,
  hopper chips, mxfp8, nvfp4, recurrent layers, sparse attention, stack automodel, stack deepspeed, stack fms-fsdp, stack
    llm-foundry, stack maxtext, stack megatron-bridge, stack megatron-lm, stack megatron-moe-zoo, stack meta-internal,
  stack nemo, stack prime-rl, stack primus, stack torchtitan, tpu-v5e chips, tpu-v5p chips, tpu-v6e chips, tpu-v7x chips]
offsets:
  all: {matmul: -0.494, expert_matmul: -0.148, narrow_loss: -0.099, operand_trips: -0.526, weight_trips: -0.166, expert_weight_trips: 0.228,
    attention: -0.626, softmax_flops: -0.331, attention_trips: -0.465, unfused_trips: 1.45, pointwise_trips: -0.026, logit_trips: 1.037,
    quantise_trips: -0.507, scan_trips: 1.207, dispatch_trips: -0.244, optimizer_trips: 0.159, kernel_us: -0.448, dispatch_us: 1.494,
    full_share: -0.305, selective_share: -0.112, fast_link: 0.138, slow_link: -0.236, tp_exposed: -0.227, cp_exposed: -0.03,
    ep_exposed: -0.494, pp_exposed: -0.07, dp_exposed: -0.176, bubble_share: -0.324, jitter: -0.403, busy: -0.098}
  age: {expert_matmul: 0.002, attention: -0.076, pointwise_trips: 0.012, quantise_trips: -0.001, dispatch_trips: 0.031,
    dispatch_us: 0.029, slow_link: -0.457, tp_exposed: 0.262, ep_exposed: 0.136, pp_exposed: 0.208}
  chip blackwell: {matmul: -0.304, expert_matmul: 0.052, narrow_loss: 0.083, operand_trips: -0.014, attention: -0.252,
    softmax_flops: 0.072, pointwise_trips: -0.025, fast_link: 0.151, slow_link: -0.114}
  device B300 (HGX): {matmul: 0.062}
  family megatron: {matmul: -0.007, expert_matmul: -0.059, narrow_loss: -0.043, weight_trips: -0.048, expert_weight_trips: 0.083,
    attention: 0.49, attention_trips: -0.068, pointwise_trips: -0.271, logit_trips: 0.13, quantise_trips: -0.256, scan_trips: 0.318,
    dispatch_trips: -0.144, optimizer_trips: 0.021, kernel_us: -0.262, dispatch_us: 0.47, full_share: 0.148, selective_share: -0.758,
    slow_link: -0.165, tp_exposed: 0.086, cp_exposed: -0.016, ep_exposed: -0.148, dp_exposed: -0.091, jitter: 0.042}
  stack megatron-bridge: {matmul: 0.005, expert_matmul: -0.134, attention: 0.022, pointwise_trips: 0.093, quantise_trips: 0.005,
    dispatch_trips: -0.028, kernel_us: -0.003, dispatch_us: 0.358, full_share: -0.039, selective_share: -0.075, slow_link: -0.387,
    tp_exposed: -0.059, ep_exposed: 0.084, dp_exposed: -0.082, jitter: -0.059, busy: -0.082}
  precision mxfp8: {narrow_loss: -0.124, quantise_trips: -0.126}
  device GB200 NVL72, one GPU: {matmul: -0.042}
  stack megatron-lm: {matmul: -0.065, expert_matmul: 0.062, attention: 0.002, pointwise_trips: 0.064, quantise_trips: -0.018,
    dispatch_trips: -0.018, kernel_us: -0.004, dispatch_us: -0.173, full_share: 0.142, selective_share: -0.015, slow_link: 0.037,
    tp_exposed: 0.085, ep_exposed: -0.094, dp_exposed: 0.011, jitter: 0.178, busy: -0.556}
  chip tpu-v7x: {matmul: -0.181, expert_matmul: -0.011, narrow_loss: 0.006, operand_trips: 0.011, attention: -0.082, softmax_flops: 0.025,
    pointwise_trips: 0.025, fast_link: 0.297}
  device TPU7x (Ironwood): {matmul: -0.045}
  family jax: {matmul: 0.032, expert_matmul: -0.004, narrow_loss: 0.006, weight_trips: -0.018, expert_weight_trips: -0.055,
    attention: -0.006, attention_trips: -0.032, pointwise_trips: -0.016, logit_trips: 0.003, quantise_trips: 0.024, dispatch_trips: 0.034,
    optimizer_trips: -0.005, dispatch_us: -0.005, full_share: -0.214, selective_share: -0.427, tp_exposed: -0.011, ep_exposed: -0.003,
    dp_exposed: -0.169, jitter: -0.124}
  stack maxtext: {matmul: 0.008, expert_matmul: -0.002, attention: -0.003, pointwise_trips: -0.009, quantise_trips: 0.009,
    dispatch_trips: 0.012, dispatch_us: -0.002, full_share: -0.077, selective_share: -0.068, tp_exposed: -0.005, ep_exposed: -0.002,
    dp_exposed: -0.169, jitter: -0.08, busy: 0.209}
  precision fp8: {narrow_loss: -0.246, quantise_trips: -0.167}
  device GB300 NVL72, one GPU: {matmul: 0.134}
  chip ampere: {matmul: 0.104, operand_trips: -0.024, attention: 0.689, softmax_flops: -0.326, pointwise_trips: -0.14,
    fast_link: -0.218, slow_link: -0.415}
  device A100 SXM4 80GB: {matmul: -0.115}
  family pytorch: {matmul: -0.226, expert_matmul: -0.085, narrow_loss: 0.005, weight_trips: 0.06, expert_weight_trips: 0.013,
    attention: -0.773, attention_trips: 0.018, pointwise_trips: 0.326, logit_trips: 0.206, quantise_trips: -0.027, scan_trips: -0.096,
    dispatch_trips: -0.014, optimizer_trips: 0.037, kernel_us: 0.012, dispatch_us: 0.119, full_share: -0.239, selective_share: 0.735,
    slow_link: -0.114, ep_exposed: -0.101, dp_exposed: 0.183, jitter: 0.024}
  stack deepspeed: {matmul: 0.007, pointwise_trips: -0.005, full_share: -0.01, slow_link: -0.292, dp_exposed: -0.084,
    jitter: -0.006, busy: 0.022}
  chip hopper: {matmul: 0.091, expert_matmul: -0.119, narrow_loss: -0.108, operand_trips: -0.062, attention: -0.159, softmax_flops: 0.019,
    pointwise_trips: 0.139, fast_link: 0.058, slow_link: 0.386}
  device H100 SXM5 80GB: {matmul: -0.1}
  stack nemo: {matmul: 0.01, attention: 0.052, pointwise_trips: -0.263, quantise_trips: -0.072, kernel_us: -0.06, slow_link: -0.589,
    tp_exposed: 0.011, dp_exposed: 0.065, jitter: -0.007, busy: 0.146}
  stack automodel: {expert_matmul: -0.004, attention: 0.018, pointwise_trips: -0.053, dispatch_trips: -0.014, kernel_us: 0.001,
    dispatch_us: 0.001, full_share: -0.047, slow_link: 0.024, ep_exposed: -0.065, dp_exposed: 0.005, jitter: -0.01, busy: 0.03}
  stack fms-fsdp: {matmul: 0.002, attention: -0.003, pointwise_trips: 0.004, full_share: -0.015, slow_link: -0.234, dp_exposed: 0.032}
  chip tpu-v5p: {matmul: 0.213, expert_matmul: -0.031, operand_trips: -0.012, attention: 0.021, softmax_flops: -0.004,
    pointwise_trips: -0.008, fast_link: 0.018}
  device TPU v5p: {matmul: 0.053}
  chip tpu-v6e: {matmul: -0.572, expert_matmul: 0.041, operand_trips: 0.025, attention: -0.083, softmax_flops: 0.018,
    pointwise_trips: 0.027, fast_link: -0.04}
  device TPU v6e (Trillium): {matmul: -0.143}
  precision nvfp4: {narrow_loss: 0.338, quantise_trips: 0.128}
  chip cdna3: {matmul: -0.383, narrow_loss: -0.013, operand_trips: 0.01, attention: -0.673, softmax_flops: 0.143, pointwise_trips: 0.029,
    fast_link: -0.05, slow_link: 0.009}
  device Instinct MI325X: {matmul: 0.152}
  stack primus: {matmul: 0.041, expert_matmul: 0.015, attention: 0.052, pointwise_trips: -0.028, quantise_trips: -0.009,
    dispatch_us: -0.005, full_share: -0.042, slow_link: 0.052, ep_exposed: -0.002, dp_exposed: -0.037, jitter: -0.043,
    busy: 0.107}
  device B200 (HGX): {matmul: -0.231}
  stack torchtitan: {matmul: -0.048, attention: -0.029, pointwise_trips: 0.017, quantise_trips: -0.01, kernel_us: 0.001,
    full_share: 0.024, selective_share: 0.118, slow_link: 0.156, dp_exposed: 0.08, jitter: -0.011, busy: -0.148}
  device H200 SXM 141GB: {matmul: 0.122}
  device Instinct MI300X: {matmul: -0.248}
  family generic: {matmul: 0.122, weight_trips: -0.024, attention: 0.064, attention_trips: -0.003, pointwise_trips: -0.048,
    kernel_us: -0.002, slow_link: 0.043, tp_exposed: -0.242, dp_exposed: -0.012, jitter: -0.147}
  stack meta-internal: {matmul: 0.031, attention: 0.028, pointwise_trips: -0.027, kernel_us: -0.001, slow_link: 0.133,
    tp_exposed: -0.108, dp_exposed: -0.012, jitter: -0.094, busy: 0.126}
  chip tpu-v5e: {matmul: 0.668, operand_trips: -0.03, attention: 0.134, softmax_flops: -0.029, pointwise_trips: -0.048,
    fast_link: 0.029}
  device TPU v5e: {matmul: 0.167}
  chip cdna4: {matmul: 0.047, expert_matmul: 0.015, operand_trips: -0.001, attention: 0.004, softmax_flops: -0.001, pointwise_trips: -0.001,
    fast_link: 0.001, slow_link: 0.001}
  device Instinct MI355X: {matmul: 0.012}
  device A100 SXM4 40GB: {matmul: 0.141}
  stack llm-foundry: {matmul: -0.011, attention: -0.186, pointwise_trips: 0.175, full_share: -0.054, slow_link: -0.004,
    dp_exposed: 0.101, jitter: 0.026, busy: -0.118}
  stack megatron-moe-zoo: {matmul: 0.008, expert_matmul: 0.035, attention: 0.09, pointwise_trips: -0.019, quantise_trips: 0.002,
    dispatch_trips: -0.006, kernel_us: 0.001, dispatch_us: -0.012, full_share: -0.008, selective_share: -0.032, slow_link: 0.381,
    tp_exposed: 0.001, ep_exposed: -0.082, dp_exposed: -0.049, jitter: -0.041, busy: 0.079}
  stack prime-rl: {matmul: -0.007, expert_matmul: -0.027, attention: -0.143, pointwise_trips: 0.046, dispatch_trips: 0.009,
    kernel_us: 0.001, dispatch_us: 0.041, full_share: 0.016, dp_exposed: 0.049, jitter: 0.016, busy: -0.088}
