# Sources (docs/hardware.md): LLA, LIT.
# Commonly quoted, not confirmed: device_names, watts.
name: V100 PCIe 32GB
vendor: NVIDIA
architecture: volta
device_names: [Tesla V100-PCIE-32GB]
devices_per_package: 1
fp16_tflops: 112
memory_gb: 32
memory_bw_gbs: 900
scaleup_link: PCIe 3
scaleup_bw_gbs: 16
watts: 250
