# Sources (docs/hardware.md): MLE, AIC, KERN.
# The driver name does not say SXM.
name: H100 SXM5 80GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H100 80GB HBM3]
devices_per_package: 1
bf16_tflops: 989
fp16_tflops: 989
fp8_tflops: 1979
tf32_tflops: 494.5
memory_gb: 80
memory_bw_gbs: 3350
scaleup_link: NVLink 4
scaleup_bw_gbs: 450
scaleup_domain: 8
scaleout_bw_gbs: 50
matmul_bf16_tflops: 794.5
matmul_fp8_tflops: 1402.6
watts: 700
