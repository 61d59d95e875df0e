# Sources (docs/hardware.md): LLA, MLE.
# Commonly quoted, not confirmed: watts.
name: A100 PCIe 40GB
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA A100-PCIE-40GB]
devices_per_package: 1
bf16_tflops: 312
fp16_tflops: 312
tf32_tflops: 156
memory_gb: 40
memory_bw_gbs: 1555
scaleup_link: PCIe 4
scaleup_bw_gbs: 32
watts: 250
