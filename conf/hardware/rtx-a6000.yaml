# Sources (docs/hardware.md): TT, NANO, LIT, LLA, MAG.
# Commonly quoted, not confirmed: watts.
name: RTX A6000
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA RTX A6000]
devices_per_package: 1
bf16_tflops: 154.8
fp16_tflops: 154.8
tf32_tflops: 77.4
memory_gb: 48
memory_bw_gbs: 768
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
matmul_bf16_tflops: 131.2
watts: 300
