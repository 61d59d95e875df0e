# Written by flopslib, which may replace this file.
format: 1
runs: 245
table: b7a20e31c562ae46
ranges:
  dense: [0.903, 1.127]
  moe: [0.789, 1.179]
  extrapolated: [0.658, 1.247]
covered: [A100 SXM4 40GB, A100 SXM4 80GB, B200 (HGX), B300 (HGX), 'GB200 NVL72, one GPU', 'GB300 NVL72, one GPU', H100
    SXM5 80GB, H200 SXM 141GB, Instinct MI300X, Instinct MI325X, Instinct MI355X, TPU v5e, TPU v5p, TPU v6e (Trillium),
  TPU7x (Ironwood), bf16, dense models, experts, fp16, fp8, frozen weights, mxfp8, nvfp4, recurrent layers, sparse attention,
  stack automodel, stack deepspeed, stack fms-fsdp, stack llm-foundry, stack maxtext, stack megatron-bridge, stack megatron-lm,
  stack megatron-moe-zoo, stack meta-internal, stack nemo, stack prime-rl, stack primus, stack torchtitan]
offsets:
  all: {matmul: -0.551, expert_matmul: -0.132, narrow_loss: -0.051, operand_trips: -0.623, weight_trips: -0.238, expert_weight_trips: 0.172,
    attention: -0.717, softmax_flops: -0.737, attention_trips: -0.343, packed_share: 0.029, unfused_trips: 1.007, pointwise_trips: -0.249,
    bias_trips: 2.098, logit_trips: 1.462, quantise_trips: 0.182, scan_trips: 1.715, dispatch_trips: 0.284, optimizer_trips: 0.569,
    kernel_us: -0.563, router_us: 0.252, dispatch_us: -0.306, hop_us: 0.059, full_share: -0.384, selective_share: -0.16,
    fast_link: 0.024, slow_link: -0.414, tp_exposed: -0.176, cp_exposed: -0.097, ep_exposed: -1.042, pp_exposed: -0.613,
    dp_exposed: 0.21, bubble_share: 0.281, jitter: -0.075, busy: -0.085}
  age: {expert_matmul: -0.143, attention: -0.148, pointwise_trips: 0.042, bias_trips: 0.316, quantise_trips: 0.007, dispatch_trips: -0.066,
    router_us: 0.183, dispatch_us: 0.052, slow_link: -0.103, tp_exposed: 0.41, ep_exposed: 0.164, pp_exposed: 0.319}
  chip blackwell: {matmul: -0.258, expert_matmul: -0.056, narrow_loss: 0.016, operand_trips: -0.021, attention: -0.305,
    softmax_flops: 0.088, pointwise_trips: -0.007, fast_link: 0.099}
  device B300 (HGX): {matmul: 0.105}
  family megatron: {matmul: -0.005, expert_matmul: -0.236, narrow_loss: 0.01, weight_trips: -0.16, expert_weight_trips: 0.095,
    attention: 0.47, attention_trips: -0.032, packed_share: -0.988, pointwise_trips: -0.388, bias_trips: 0.533, logit_trips: 0.181,
    quantise_trips: 0.125, scan_trips: 0.573, dispatch_trips: -0.206, optimizer_trips: 0.109, kernel_us: -0.319, router_us: 0.176,
    dispatch_us: -0.063, full_share: 0.321, selective_share: -0.562, slow_link: 0.115, tp_exposed: -0.314, cp_exposed: -0.048,
    ep_exposed: -0.09, dp_exposed: -0.088, jitter: 0.062}
  stack megatron-bridge: {matmul: 0.048, expert_matmul: -0.663, attention: 0.111, packed_share: 0.235, pointwise_trips: -0.054,
    quantise_trips: 0.131, dispatch_trips: -0.89, kernel_us: 0.039, router_us: 0.181, dispatch_us: 0.014, full_share: -0.026,
    selective_share: -0.208, slow_link: -0.655, tp_exposed: -0.099, ep_exposed: -0.101, dp_exposed: -0.156, jitter: -0.076,
    busy: -0.042}
  precision mxfp8: {narrow_loss: -0.106, quantise_trips: -0.317}
  port megatron on blackwell: {matmul: -0.01, attention: 0.034}
  fabric node: {router_us: 0.997, dispatch_us: 0.164}
  device GB200 NVL72, one GPU: {matmul: -0.072}
  fabric rack: {router_us: -0.803, dispatch_us: -0.398}
  stack megatron-lm: {matmul: -0.087, expert_matmul: 0.253, attention: -0.003, pointwise_trips: 0.038, quantise_trips: -0.053,
    dispatch_trips: -0.366, kernel_us: -0.028, router_us: -0.037, dispatch_us: -0.03, full_share: 0.225, selective_share: 0.085,
    slow_link: 0.303, tp_exposed: 0.137, ep_exposed: 0.149, dp_exposed: -0.234, jitter: 0.35, busy: -0.446}
  chip tpu-v7x: {matmul: 0.052, expert_matmul: -0.03, narrow_loss: -0.029, operand_trips: 0.008, attention: 0.027, softmax_flops: -0.006,
    pointwise_trips: 0.022, fast_link: 0.422}
  device TPU7x (Ironwood): {matmul: 0.013}
  family jax: {matmul: 0.112, expert_matmul: 0.012, narrow_loss: -0.029, weight_trips: -0.007, expert_weight_trips: -0.074,
    attention: 0.032, attention_trips: -0.043, pointwise_trips: -0.01, logit_trips: 0.025, quantise_trips: 0.024, dispatch_trips: 0.388,
    optimizer_trips: -0.013, kernel_us: -0.008, router_us: -0.031, dispatch_us: -0.031, full_share: -0.223, selective_share: -0.921,
    tp_exposed: 0.069, cp_exposed: -0.001, ep_exposed: -0.055, dp_exposed: -0.365, jitter: -0.158}
  stack maxtext: {matmul: 0.028, expert_matmul: 0.024, attention: 0.014, pointwise_trips: -0.005, quantise_trips: 0.009,
    dispatch_trips: 1.552, kernel_us: -0.002, router_us: -0.011, dispatch_us: -0.011, full_share: -0.08, selective_share: -0.147,
    tp_exposed: 0.031, ep_exposed: -0.035, dp_exposed: -0.365, jitter: -0.101, busy: 0.277}
  port jax on tpu-v7x: {matmul: 0.007, attention: 0.01}
  precision fp8: {narrow_loss: -0.222, quantise_trips: -0.418}
  device GB300 NVL72, one GPU: {matmul: 0.18}
  chip ampere: {matmul: -0.178, operand_trips: -0.053, attention: 0.501, softmax_flops: -0.396, pointwise_trips: -0.209,
    fast_link: -0.495}
  device A100 SXM4 80GB: {matmul: -0.153}
  port megatron on ampere: {matmul: -0.235}
  family pytorch: {matmul: -0.112, expert_matmul: 0.092, narrow_loss: 0.003, weight_trips: 0.112, expert_weight_trips: 0.011,
    attention: -0.723, attention_trips: 0.01, packed_share: 1.048, pointwise_trips: 0.295, bias_trips: -0.008, logit_trips: 0.271,
    quantise_trips: -0.057, scan_trips: -0.258, dispatch_trips: -0.037, optimizer_trips: 0.09, kernel_us: 0.01, router_us: -0.047,
    dispatch_us: -0.025, full_share: -0.482, selective_share: 0.843, slow_link: -0.316, ep_exposed: -0.386, dp_exposed: 0.549,
    jitter: -0.093}
  stack deepspeed: {matmul: 0.003, pointwise_trips: -0.002, full_share: -0.005, slow_link: -1.821, dp_exposed: -0.081,
    jitter: 0.044, busy: -0.044}
  port pytorch on ampere: {matmul: 0.21, attention: 0.18}
  chip hopper: {matmul: 0.104, expert_matmul: -0.002, narrow_loss: 0.033, operand_trips: -0.055, attention: -0.094, softmax_flops: 0.017,
    pointwise_trips: 0.166, fast_link: 0.112}
  device H100 SXM5 80GB: {matmul: -0.19}
  stack nemo: {matmul: 0.002, attention: -0.119, packed_share: -1.224, pointwise_trips: -0.208, quantise_trips: -0.062,
    kernel_us: -0.08, slow_link: -0.056, tp_exposed: -0.176, dp_exposed: 0.568, jitter: -0.098, busy: 0.108}
  port megatron on hopper: {matmul: 0.14, attention: 0.053}
  stack automodel: {matmul: 0.014, expert_matmul: 0.474, attention: 0.065, packed_share: 0.27, pointwise_trips: -0.141,
    dispatch_trips: -0.625, kernel_us: -0.006, router_us: -0.056, dispatch_us: -0.027, full_share: -0.095, slow_link: 0.174,
    ep_exposed: -0.247, dp_exposed: -0.048, jitter: -0.069, busy: 0.135}
  port pytorch on hopper: {matmul: -0.079, attention: -0.078}
  stack fms-fsdp: {matmul: 0.008, attention: -0.013, pointwise_trips: 0.012, full_share: -0.045, slow_link: -0.272, dp_exposed: 0.162,
    jitter: -0.006, busy: 0.01}
  chip tpu-v5p: {matmul: 0.172, expert_matmul: -0.076, operand_trips: -0.013, attention: 0.005, softmax_flops: -0.001,
    pointwise_trips: -0.008, fast_link: 0.031}
  device TPU v5p: {matmul: 0.043}
  port jax on tpu-v5p: {matmul: 0.024, attention: 0.002}
  chip tpu-v6e: {matmul: -0.47, expert_matmul: 0.11, operand_trips: 0.04, attention: -0.074, softmax_flops: 0.029, pointwise_trips: 0.029,
    fast_link: -0.061}
  device TPU v6e (Trillium): {matmul: -0.117}
  port jax on tpu-v6e: {matmul: -0.066, attention: -0.027}
  precision nvfp4: {narrow_loss: 0.312, quantise_trips: 0.795}
  chip cdna3: {matmul: -0.486, narrow_loss: -0.037, operand_trips: 0.012, attention: -0.304, softmax_flops: 0.108, pointwise_trips: 0.032,
    fast_link: -0.092}
  device Instinct MI325X: {matmul: 0.175}
  stack primus: {matmul: 0.045, expert_matmul: 0.032, attention: 0.053, pointwise_trips: -0.028, quantise_trips: -0.034,
    dispatch_trips: -0.002, router_us: -0.001, full_share: -0.075, slow_link: -0.008, ep_exposed: -0.001, dp_exposed: -0.001,
    jitter: -0.062, busy: 0.114}
  port megatron on cdna3: {matmul: 0.099, attention: 0.03}
  device B200 (HGX): {matmul: -0.278}
  stack torchtitan: {matmul: -0.069, attention: 0.029, pointwise_trips: 0.031, quantise_trips: -0.02, kernel_us: 0.002,
    full_share: 0.035, selective_share: 0.135, slow_link: 0.468, dp_exposed: 0.107, jitter: -0.039, busy: -0.206}
  device H200 SXM 141GB: {matmul: 0.216}
  device Instinct MI300X: {matmul: -0.297}
  port pytorch on cdna3: {matmul: -0.167, attention: -0.139}
  family generic: {matmul: -0.082, weight_trips: 0.011, attention: -0.037, attention_trips: 0.002, pointwise_trips: 0.022,
    kernel_us: 0.001, slow_link: -0.033, tp_exposed: 0.115, dp_exposed: 0.011, jitter: 0.151}
  stack meta-internal: {matmul: -0.021, attention: -0.017, pointwise_trips: 0.012, slow_link: -0.13, tp_exposed: 0.051,
    dp_exposed: 0.011, jitter: 0.097, busy: -0.086}
  port generic on hopper: {matmul: -0.046, attention: -0.009}
  chip tpu-v5e: {matmul: 0.693, operand_trips: -0.031, attention: 0.065, softmax_flops: -0.024, pointwise_trips: -0.046,
    fast_link: 0.025}
  device TPU v5e: {matmul: 0.173}
  port jax on tpu-v5e: {matmul: 0.097, attention: 0.023}
  chip cdna4: {matmul: 0.018, expert_matmul: 0.006, attention: 0.001}
  device Instinct MI355X: {matmul: 0.005}
  port megatron on cdna4: {matmul: 0.003}
  device A100 SXM4 40GB: {matmul: 0.109}
  stack llm-foundry: {matmul: 0.029, attention: -0.097, pointwise_trips: 0.192, full_share: -0.091, slow_link: 0.187,
    dp_exposed: 0.252, jitter: -0.03, busy: 0.047}
  stack megatron-moe-zoo: {matmul: -0.009, expert_matmul: -0.084, attention: 0.166, pointwise_trips: 0.033, quantise_trips: 0.063,
    dispatch_trips: 0.433, kernel_us: -0.011, router_us: -0.08, dispatch_us: -0.006, full_share: -0.008, selective_share: 0.032,
    slow_link: 0.878, tp_exposed: -0.002, ep_exposed: -0.105, dp_exposed: -0.265, jitter: -0.074, busy: 0.105}
  stack prime-rl: {matmul: -0.013, expert_matmul: -0.293, attention: -0.306, packed_share: 0.778, pointwise_trips: 0.075,
    dispatch_trips: 0.477, kernel_us: 0.007, router_us: 0.039, dispatch_us: 0.018, full_share: 0.028, dp_exposed: 0.157,
    jitter: 0.04, busy: -0.206}
  port pytorch on blackwell: {matmul: -0.027, attention: -0.144}
