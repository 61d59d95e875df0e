# Sources (docs/hardware.md): NANO, SPEC, MAG, KERN.
# Peaks are for fp32 accumulation, as in training.
name: GeForce RTX 4090
vendor: NVIDIA
architecture: ada
device_names: [NVIDIA GeForce RTX 4090]
devices_per_package: 1
bf16_tflops: 165.2
fp16_tflops: 165.2
fp8_tflops: 330.3
tf32_tflops: 82.6
memory_gb: 24
memory_bw_gbs: 1008
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
matmul_bf16_tflops: 178.8
watts: 450
