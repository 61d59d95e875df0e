# Sources (docs/hardware.md): NANO, LIT.
# Commonly quoted, not confirmed: device_names, memory_gb, memory_bw_gbs, watts.
# Peaks are for fp32 accumulation, as in training.
name: GeForce RTX 3090
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA GeForce RTX 3090]
devices_per_package: 1
bf16_tflops: 71
fp16_tflops: 71
tf32_tflops: 35.6
memory_gb: 24
memory_bw_gbs: 936
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
watts: 350
