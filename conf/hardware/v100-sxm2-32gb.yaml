# Sources (docs/hardware.md): LLA, LIT, MLE.
# Commonly quoted, not confirmed: scaleup_domain, watts.
name: V100 SXM2 32GB
vendor: NVIDIA
architecture: volta
device_names: [Tesla V100-SXM2-32GB]
devices_per_package: 1
fp16_tflops: 125
memory_gb: 32
memory_bw_gbs: 900
scaleup_link: NVLink 2
scaleup_bw_gbs: 150
scaleup_domain: 8
watts: 300
