# Sources (docs/hardware.md): MLE, AIC, MAG, KERN.
name: H100 PCIe 80GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H100 PCIe]
devices_per_package: 1
bf16_tflops: 756
fp16_tflops: 756
fp8_tflops: 1513
tf32_tflops: 378
memory_gb: 80
memory_bw_gbs: 2000
scaleup_link: PCIe 5
scaleup_bw_gbs: 64
matmul_bf16_tflops: 499.5
watts: 350
