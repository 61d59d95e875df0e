# Sources (docs/hardware.md): SPEC.
# Commonly quoted, not confirmed: tf32_tflops, memory_bw_gbs, watts.
name: H800 PCIe 80GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H800 PCIe]
devices_per_package: 1
bf16_tflops: 756
fp16_tflops: 756
fp8_tflops: 1513
tf32_tflops: 378
memory_gb: 80
memory_bw_gbs: 2000
scaleup_link: PCIe 5
scaleup_bw_gbs: 64
watts: 350
