# Sources (docs/hardware.md): MLE, AIC, PRL, KERN.
name: B300 (HGX)
vendor: NVIDIA
architecture: blackwell
device_names: [NVIDIA B300 SXM6 AC]
devices_per_package: 1
bf16_tflops: 2250
fp16_tflops: 2250
fp8_tflops: 4500
fp4_tflops: 13500
tf32_tflops: 1125
memory_gb: 288
memory_bw_gbs: 7750
scaleup_link: NVLink 5
scaleup_bw_gbs: 900
scaleup_domain: 8
scaleout_bw_gbs: 100
matmul_bf16_tflops: 1769
matmul_fp8_tflops: 3353.3
watts: 1100
