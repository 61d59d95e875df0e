# Sources (docs/hardware.md): AIC.
# Commonly quoted, not confirmed: device_names.
name: A30
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA A30]
devices_per_package: 1
bf16_tflops: 165
fp16_tflops: 165
memory_gb: 24
memory_bw_gbs: 933
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
watts: 165
