# Sources (docs/hardware.md): VERL, LIT, MAG, KERN.
# Commonly quoted, not confirmed: fp8_tflops, memory_gb, memory_bw_gbs, watts.
name: L40
vendor: NVIDIA
architecture: ada
device_names: [NVIDIA L40]
devices_per_package: 1
bf16_tflops: 181.05
fp16_tflops: 181.05
fp8_tflops: 362
tf32_tflops: 90.5
memory_gb: 48
memory_bw_gbs: 864
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
matmul_bf16_tflops: 170.3
watts: 300
