# Sources (docs/hardware.md): MLE, MAG.
# The size in the driver name is the CPU's memory.
name: GH200 96GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA GH200 480GB, NVIDIA GH200 120GB]
devices_per_package: 1
bf16_tflops: 989
fp16_tflops: 989
fp8_tflops: 1979
tf32_tflops: 494.5
memory_gb: 96
memory_bw_gbs: 4000
scaleup_link: NVLink 4
scaleup_bw_gbs: 450
matmul_bf16_tflops: 852.5
