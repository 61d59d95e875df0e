# Sources (docs/hardware.md): TT, LITPR, SPEC, MLE, MAG.
# Commonly quoted, not confirmed: scaleup_bw_gbs, scaleup_domain.
name: H100 NVL 94GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H100 NVL]
devices_per_package: 1
bf16_tflops: 835.5
fp16_tflops: 835.5
fp8_tflops: 1670.5
tf32_tflops: 417.5
memory_gb: 94
memory_bw_gbs: 3900
scaleup_link: NVLink bridge
scaleup_bw_gbs: 300
scaleup_domain: 2
matmul_bf16_tflops: 488.5
watts: 400
