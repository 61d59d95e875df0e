# Sources (docs/hardware.md): MLE, AIC, KERN.
# The bf16 matmul rate is the H100's.
name: H200 SXM 141GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H200]
devices_per_package: 1
bf16_tflops: 989
fp16_tflops: 989
fp8_tflops: 1979
tf32_tflops: 494.5
memory_gb: 141
memory_bw_gbs: 4800
scaleup_link: NVLink 4
scaleup_bw_gbs: 450
scaleup_domain: 8
scaleout_bw_gbs: 50
matmul_bf16_tflops: 794.5
matmul_fp8_tflops: 1453.4
watts: 700
