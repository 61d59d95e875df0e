# Sources (docs/hardware.md): MLE, AIC, MAG, KERN.
name: L40S
vendor: NVIDIA
architecture: ada
device_names: [NVIDIA L40S]
devices_per_package: 1
bf16_tflops: 362.05
fp16_tflops: 362.05
fp8_tflops: 733
tf32_tflops: 183
memory_gb: 48
memory_bw_gbs: 864
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
matmul_bf16_tflops: 252
watts: 350
