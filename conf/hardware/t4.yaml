# Sources (docs/hardware.md): LIT.
# Commonly quoted, not confirmed: memory_gb, scaleup_bw_gbs, watts.
name: T4
vendor: NVIDIA
architecture: turing
device_names: [Tesla T4]
devices_per_package: 1
fp16_tflops: 65
memory_gb: 16
scaleup_link: PCIe 3
scaleup_bw_gbs: 16
watts: 70
