# Sources (docs/hardware.md): AIC, LIT, MAG, KERN.
name: L4
vendor: NVIDIA
architecture: ada
device_names: [NVIDIA L4]
devices_per_package: 1
bf16_tflops: 121
fp16_tflops: 121
fp8_tflops: 242
tf32_tflops: 60
memory_gb: 24
memory_bw_gbs: 300
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
matmul_bf16_tflops: 91.4
watts: 72
