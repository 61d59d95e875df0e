# Sources (docs/hardware.md): LLA, MLE, AIC, KERN.
name: A100 SXM4 40GB
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA A100-SXM4-40GB]
devices_per_package: 1
bf16_tflops: 312
fp16_tflops: 312
tf32_tflops: 156
memory_gb: 40
memory_bw_gbs: 1555
scaleup_link: NVLink 3
scaleup_bw_gbs: 300
scaleup_domain: 8
scaleout_bw_gbs: 25
watts: 400
