# Sources (docs/hardware.md): VERL, LIT.
# Commonly quoted, not confirmed: device_names, memory_gb, memory_bw_gbs, watts.
name: A40
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA A40]
devices_per_package: 1
bf16_tflops: 149.7
fp16_tflops: 149.7
tf32_tflops: 74.8
memory_gb: 48
memory_bw_gbs: 696
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
watts: 300
