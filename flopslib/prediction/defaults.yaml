# Written by flopslib, which may replace this file.
format: 1
runs: 245
table: b7a20e31c562ae46
ranges:
  dense: [0.893, 1.117]
  moe: [0.78, 1.177]
covered: [ampere chips, bf16, blackwell chips, cdna3 chips, cdna4 chips, dense models, experts, fp16, fp8, frozen weights,
  hopper chips, mxfp8, nvfp4, recurrent layers, sparse attention, stack automodel, stack deepspeed, stack fms-fsdp, stack
    llm-foundry, stack maxtext, stack megatron-bridge, stack megatron-lm, stack megatron-moe-zoo, stack meta-internal,
  stack nemo, stack prime-rl, stack primus, stack torchtitan, tpu-v5e chips, tpu-v5p chips, tpu-v6e chips, tpu-v7x chips]
offsets:
  all: {matmul: -0.618, expert_matmul: -0.151, narrow_loss: 0.021, operand_trips: -0.505, weight_trips: -0.337, expert_weight_trips: 0.294,
    attention: -0.707, softmax_flops: -0.523, attention_trips: -0.277, packed_share: 0.068, unfused_trips: 0.939, pointwise_trips: -0.133,
    bias_trips: 1.971, logit_trips: 1.199, quantise_trips: -0.094, scan_trips: 1.72, dispatch_trips: -0.284, optimizer_trips: 0.338,
    kernel_us: -0.381, router_us: 0.348, dispatch_us: -0.113, full_share: -0.327, selective_share: -0.198, fast_link: 0.046,
    slow_link: -0.476, tp_exposed: -0.186, cp_exposed: -0.085, ep_exposed: -0.941, pp_exposed: -0.317, dp_exposed: 0.055,
    bubble_share: 0.228, jitter: -0.113, busy: -0.068}
  age: {expert_matmul: -0.055, attention: -0.094, pointwise_trips: 0.03, bias_trips: 0.225, quantise_trips: 0.002, dispatch_trips: 0.046,
    router_us: 0.201, dispatch_us: 0.052, slow_link: -0.111, tp_exposed: 0.408, ep_exposed: 0.248, pp_exposed: 0.313}
  chip blackwell: {matmul: -0.208, expert_matmul: -0.082, narrow_loss: 0.047, operand_trips: -0.003, attention: -0.226,
    softmax_flops: 0.077, pointwise_trips: 0.002, fast_link: 0.073}
  device B300 (HGX): {matmul: 0.085}
  family megatron: {matmul: -0.025, expert_matmul: -0.233, narrow_loss: 0.001, weight_trips: -0.121, expert_weight_trips: 0.09,
    attention: 0.491, attention_trips: -0.023, packed_share: -0.805, pointwise_trips: -0.302, bias_trips: 0.551, logit_trips: 0.13,
    quantise_trips: -0.072, scan_trips: 0.535, dispatch_trips: -0.187, optimizer_trips: 0.063, kernel_us: -0.227, router_us: 0.161,
    dispatch_us: -0.026, full_share: 0.283, selective_share: -0.695, slow_link: 0.096, tp_exposed: -0.218, cp_exposed: -0.045,
    ep_exposed: -0.085, dp_exposed: -0.248, jitter: 0.049}
  stack megatron-bridge: {matmul: 0.018, expert_matmul: -0.202, attention: 0.103, packed_share: 0.264, pointwise_trips: -0.018,
    quantise_trips: 0.037, dispatch_trips: -0.053, kernel_us: 0.08, router_us: 0.181, dispatch_us: 0.042, full_share: -0.018,
    selective_share: -0.147, slow_link: -0.659, tp_exposed: -0.108, ep_exposed: -0.029, dp_exposed: -0.186, jitter: -0.019,
    busy: -0.108}
  precision mxfp8: {narrow_loss: -0.109, quantise_trips: -0.174}
  port megatron on blackwell: {matmul: -0.007, attention: 0.045}
  fabric node: {router_us: 0.887, dispatch_us: 0.169}
  device GB200 NVL72, one GPU: {matmul: -0.072}
  fabric rack: {router_us: -0.621, dispatch_us: -0.256}
  stack megatron-lm: {matmul: -0.086, expert_matmul: 0.08, attention: -0.002, pointwise_trips: 0.041, quantise_trips: -0.036,
    dispatch_trips: -0.02, kernel_us: -0.032, router_us: -0.042, dispatch_us: -0.036, full_share: 0.191, selective_share: 0.021,
    slow_link: 0.388, tp_exposed: 0.122, ep_exposed: 0.052, dp_exposed: -0.194, jitter: 0.253, busy: -0.381}
  chip tpu-v7x: {matmul: -0.21, expert_matmul: -0.103, narrow_loss: 0.012, operand_trips: 0.027, attention: -0.085, softmax_flops: 0.05,
    pointwise_trips: 0.055, fast_link: 0.357}
  device TPU7x (Ironwood): {matmul: -0.052}
  family jax: {matmul: 0.067, expert_matmul: -0.094, narrow_loss: 0.012, weight_trips: -0.022, expert_weight_trips: -0.05,
    attention: -0.009, attention_trips: -0.044, pointwise_trips: 0.002, logit_trips: -0.007, quantise_trips: 0.086, dispatch_trips: 0.109,
    optimizer_trips: -0.009, dispatch_us: 0.002, full_share: -0.196, selective_share: -0.732, tp_exposed: -0.021, cp_exposed: 0.001,
    ep_exposed: -0.008, dp_exposed: -0.298, jitter: -0.168}
  stack maxtext: {matmul: 0.017, expert_matmul: -0.034, attention: -0.004, pointwise_trips: 0.001, quantise_trips: 0.031,
    dispatch_trips: 0.039, dispatch_us: 0.001, full_share: -0.07, selective_share: -0.117, tp_exposed: -0.009, ep_exposed: -0.005,
    dp_exposed: -0.298, jitter: -0.107, busy: 0.257}
  port jax on tpu-v7x: {matmul: -0.03, attention: -0.031}
  precision fp8: {narrow_loss: -0.24, quantise_trips: -0.253}
  device GB300 NVL72, one GPU: {matmul: 0.171}
  chip ampere: {matmul: -0.175, operand_trips: -0.042, attention: 0.466, softmax_flops: -0.382, pointwise_trips: -0.186,
    fast_link: -0.43}
  device A100 SXM4 80GB: {matmul: -0.157}
  port megatron on ampere: {matmul: -0.241}
  family pytorch: {matmul: -0.068, expert_matmul: 0.175, narrow_loss: -0.006, weight_trips: 0.072, expert_weight_trips: 0.014,
    attention: -0.704, attention_trips: 0.015, packed_share: 0.943, pointwise_trips: 0.236, bias_trips: -0.058, logit_trips: 0.268,
    quantise_trips: -0.063, scan_trips: -0.219, dispatch_trips: -0.068, optimizer_trips: 0.056, kernel_us: 0.011, router_us: -0.026,
    dispatch_us: -0.02, full_share: -0.414, selective_share: 0.634, slow_link: -0.325, ep_exposed: -0.387, dp_exposed: 0.563,
    jitter: -0.069}
  stack deepspeed: {slow_link: -1.72, dp_exposed: 0.036, jitter: 0.045, busy: -0.055}
  port pytorch on ampere: {matmul: 0.216, attention: 0.168}
  chip hopper: {matmul: 0.104, expert_matmul: 0.028, narrow_loss: -0.011, operand_trips: -0.048, attention: -0.122, softmax_flops: 0.035,
    pointwise_trips: 0.144, fast_link: 0.138}
  device H100 SXM5 80GB: {matmul: -0.15}
  stack nemo: {matmul: 0.01, attention: -0.056, packed_share: -1.068, pointwise_trips: -0.178, quantise_trips: -0.037,
    kernel_us: -0.087, slow_link: -0.039, tp_exposed: -0.107, dp_exposed: 0.29, jitter: -0.072, busy: 0.102}
  port megatron on hopper: {matmul: 0.113, attention: 0.048}
  stack automodel: {matmul: 0.022, expert_matmul: 0.103, attention: 0.068, packed_share: 0.164, pointwise_trips: -0.153,
    dispatch_trips: -0.039, kernel_us: -0.008, router_us: -0.048, dispatch_us: -0.027, full_share: -0.077, slow_link: 0.224,
    ep_exposed: -0.248, dp_exposed: -0.045, jitter: -0.063, busy: 0.15}
  port pytorch on hopper: {matmul: -0.057, attention: -0.084}
  stack fms-fsdp: {matmul: 0.011, attention: -0.011, pointwise_trips: 0.011, full_share: -0.055, slow_link: -0.294, dp_exposed: 0.171,
    jitter: -0.012, busy: 0.022}
  chip tpu-v5p: {matmul: 0.264, expert_matmul: -0.027, operand_trips: -0.016, attention: 0.008, softmax_flops: -0.003,
    pointwise_trips: -0.011, fast_link: 0.029}
  device TPU v5p: {matmul: 0.066}
  port jax on tpu-v5p: {matmul: 0.037, attention: 0.003}
  chip tpu-v6e: {matmul: -0.529, expert_matmul: 0.095, operand_trips: 0.015, attention: 0.001, pointwise_trips: 0.011,
    fast_link: -0.032}
  device TPU v6e (Trillium): {matmul: -0.132}
  port jax on tpu-v6e: {matmul: -0.074}
  precision nvfp4: {narrow_loss: 0.355, quantise_trips: 0.396}
  chip cdna3: {matmul: -0.482, narrow_loss: -0.041, operand_trips: 0.013, attention: -0.293, softmax_flops: 0.125, pointwise_trips: 0.031,
    fast_link: -0.077}
  device Instinct MI325X: {matmul: 0.19}
  stack primus: {matmul: 0.053, expert_matmul: 0.032, attention: 0.053, pointwise_trips: -0.035, quantise_trips: -0.023,
    router_us: -0.003, dispatch_us: -0.002, full_share: -0.068, slow_link: 0.018, ep_exposed: -0.003, dp_exposed: -0.027,
    jitter: -0.069, busy: 0.129}
  port megatron on cdna3: {matmul: 0.107, attention: 0.029}
  device B200 (HGX): {matmul: -0.236}
  stack torchtitan: {matmul: -0.057, attention: 0.053, pointwise_trips: -0.002, quantise_trips: -0.023, kernel_us: 0.002,
    full_share: 0.027, selective_share: 0.102, slow_link: 0.385, dp_exposed: 0.032, jitter: -0.032, busy: -0.145}
  device H200 SXM 141GB: {matmul: 0.176}
  device Instinct MI300X: {matmul: -0.31}
  port pytorch on cdna3: {matmul: -0.175, attention: -0.134}
  family generic: {matmul: -0.073, weight_trips: 0.009, attention: -0.032, attention_trips: 0.002, pointwise_trips: 0.021,
    kernel_us: 0.001, slow_link: -0.038, tp_exposed: 0.102, dp_exposed: 0.011, jitter: 0.131}
  stack meta-internal: {matmul: -0.018, attention: -0.014, pointwise_trips: 0.012, slow_link: -0.153, tp_exposed: 0.045,
    dp_exposed: 0.011, jitter: 0.084, busy: -0.075}
  port generic on hopper: {matmul: -0.041, attention: -0.008}
  chip tpu-v5e: {matmul: 0.745, operand_trips: -0.037, attention: 0.069, softmax_flops: -0.031, pointwise_trips: -0.055,
    fast_link: 0.024}
  device TPU v5e: {matmul: 0.186}
  port jax on tpu-v5e: {matmul: 0.105, attention: 0.025}
  chip cdna4: {matmul: 0.096, expert_matmul: 0.032, operand_trips: -0.001, attention: 0.003, softmax_flops: -0.002, pointwise_trips: -0.002,
    fast_link: 0.001}
  device Instinct MI355X: {matmul: 0.024}
  port megatron on cdna4: {matmul: 0.014, attention: 0.001}
  device A100 SXM4 40GB: {matmul: 0.114}
  stack llm-foundry: {matmul: 0.018, attention: -0.138, pointwise_trips: 0.202, full_share: -0.069, slow_link: 0.105,
    dp_exposed: 0.226, jitter: -0.019, busy: 0.003}
  stack megatron-moe-zoo: {matmul: -0.001, expert_matmul: 0.006, attention: 0.12, pointwise_trips: 0.02, quantise_trips: 0.033,
    dispatch_trips: 0.006, kernel_us: -0.017, router_us: -0.078, dispatch_us: -0.014, full_share: -0.003, selective_share: 0.015,
    slow_link: 0.674, tp_exposed: -0.004, ep_exposed: -0.074, dp_exposed: -0.131, jitter: -0.063, busy: 0.092}
  stack prime-rl: {matmul: -0.012, expert_matmul: -0.04, attention: -0.285, packed_share: 0.779, pointwise_trips: 0.076,
    dispatch_trips: 0.015, kernel_us: 0.008, router_us: 0.039, dispatch_us: 0.02, full_share: 0.026, dp_exposed: 0.144,
    jitter: 0.036, busy: -0.181}
  port pytorch on blackwell: {matmul: -0.022, attention: -0.126}
