# Sources (docs/hardware.md): MLE, AIC, ISIM, KERN.
# One GPU of the two in a superchip.
name: GB200 NVL72, one GPU
vendor: NVIDIA
architecture: blackwell
device_names: [NVIDIA GB200]
devices_per_package: 1
bf16_tflops: 2500
fp16_tflops: 2500
fp8_tflops: 5000
fp4_tflops: 10000
tf32_tflops: 1250
memory_gb: 186
memory_bw_gbs: 8000
scaleup_link: NVLink 5
scaleup_bw_gbs: 900
scaleup_domain: 72
scaleout_bw_gbs: 50
matmul_bf16_tflops: 1822
matmul_fp8_tflops: 3615.6
watts: 1200
