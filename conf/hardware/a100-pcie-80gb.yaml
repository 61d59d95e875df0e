# Sources (docs/hardware.md): MLE, AIC, KERN.
name: A100 PCIe 80GB
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA A100 80GB PCIe]
devices_per_package: 1
bf16_tflops: 312
fp16_tflops: 312
tf32_tflops: 156
memory_gb: 80
memory_bw_gbs: 1935
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
matmul_bf16_tflops: 252.9
watts: 300
