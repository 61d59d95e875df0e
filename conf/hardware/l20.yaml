# Sources (docs/hardware.md): VERL, KERN.
# Commonly quoted, not confirmed: fp8_tflops, tf32_tflops, memory_gb, memory_bw_gbs.
name: L20
vendor: NVIDIA
architecture: ada
device_names: [NVIDIA L20]
devices_per_package: 1
bf16_tflops: 119.5
fp16_tflops: 119.5
fp8_tflops: 239
tf32_tflops: 59.8
memory_gb: 48
memory_bw_gbs: 864
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
