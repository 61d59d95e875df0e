# Sources (docs/hardware.md): MLE, AIC, KERN.
# Commonly quoted, not confirmed: memory_gb.
# One GPU of the two in a superchip.
name: GB300 NVL72, one GPU
vendor: NVIDIA
architecture: blackwell
device_names: [NVIDIA GB300]
devices_per_package: 1
bf16_tflops: 2500
fp16_tflops: 2500
fp8_tflops: 5000
fp4_tflops: 15000
tf32_tflops: 1250
memory_gb: 288
memory_bw_gbs: 8000
scaleup_link: NVLink 5
scaleup_bw_gbs: 900
scaleup_domain: 72
scaleout_bw_gbs: 100
watts: 1400
