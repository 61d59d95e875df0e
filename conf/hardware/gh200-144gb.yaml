# Sources (docs/hardware.md): MLE.
name: GH200 144GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA GH200 144G HBM3e]
devices_per_package: 1
bf16_tflops: 989
fp16_tflops: 989
fp8_tflops: 1979
tf32_tflops: 494.5
memory_gb: 144
memory_bw_gbs: 4800
scaleup_link: NVLink 4
scaleup_bw_gbs: 450
matmul_bf16_tflops: 828.6
matmul_fp8_tflops: 1535
