# Sources (docs/hardware.md): VERL, KERN.
# Commonly quoted, not confirmed: fp8_tflops, tf32_tflops, memory_gb, scaleup_bw_gbs, scaleout_bw_gbs.
# Peaks are assumed to be the H20's.
name: H20 141GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H20-3e]
devices_per_package: 1
bf16_tflops: 148
fp16_tflops: 148
fp8_tflops: 296
tf32_tflops: 74
memory_gb: 141
scaleup_link: NVLink 4
scaleup_bw_gbs: 450
scaleup_domain: 8
scaleout_bw_gbs: 25
