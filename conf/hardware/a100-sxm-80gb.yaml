# Sources (docs/hardware.md): MLE, AIC, KERN.
name: A100 SXM4 80GB
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA A100-SXM4-80GB]
devices_per_package: 1
bf16_tflops: 312
fp16_tflops: 312
tf32_tflops: 156
memory_gb: 80
memory_bw_gbs: 2039
scaleup_link: NVLink 3
scaleup_bw_gbs: 300
scaleup_domain: 8
scaleout_bw_gbs: 25
matmul_bf16_tflops: 271.2
watts: 400
