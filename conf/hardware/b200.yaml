# Sources (docs/hardware.md): MLE, AIC, KERN.
name: B200 (HGX)
vendor: NVIDIA
architecture: blackwell
device_names: [NVIDIA B200]
devices_per_package: 1
bf16_tflops: 2250
fp16_tflops: 2250
fp8_tflops: 4500
fp4_tflops: 9000
tf32_tflops: 1125
memory_gb: 180
memory_bw_gbs: 7700
scaleup_link: NVLink 5
scaleup_bw_gbs: 900
scaleup_domain: 8
scaleout_bw_gbs: 50
matmul_bf16_tflops: 1745
matmul_fp8_tflops: 3432.5
watts: 1000
