# Sources (docs/hardware.md): VERL, KERN.
# Commonly quoted, not confirmed: tf32_tflops, memory_bw_gbs, scaleup_bw_gbs, scaleout_bw_gbs, watts.
name: A800 SXM4 80GB
vendor: NVIDIA
architecture: ampere
device_names: [NVIDIA A800-SXM4-80GB]
devices_per_package: 1
bf16_tflops: 312
fp16_tflops: 312
tf32_tflops: 156
memory_gb: 80
memory_bw_gbs: 2039
scaleup_link: NVLink 3
scaleup_bw_gbs: 200
scaleup_domain: 8
scaleout_bw_gbs: 25
watts: 400
