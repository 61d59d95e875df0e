# Sources (docs/hardware.md): LIT, MLE, KERN.
# Commonly quoted, not confirmed: fp8_tflops, memory_bw_gbs, scaleup_bw_gbs, scaleup_domain.
name: H200 NVL 141GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H200 NVL]
devices_per_package: 1
bf16_tflops: 835.5
fp16_tflops: 835.5
fp8_tflops: 1670.5
tf32_tflops: 417.5
memory_gb: 141
memory_bw_gbs: 4800
scaleup_link: NVLink bridge
scaleup_bw_gbs: 450
scaleup_domain: 4
watts: 600
