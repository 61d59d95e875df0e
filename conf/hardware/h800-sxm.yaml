# Sources (docs/hardware.md): ISIM, VERL, KERN.
# Commonly quoted, not confirmed: tf32_tflops, watts.
name: H800 SXM5 80GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H800, NVIDIA H800 80GB HBM3]
devices_per_package: 1
bf16_tflops: 989
fp16_tflops: 989
fp8_tflops: 1979
tf32_tflops: 494.5
memory_gb: 80
memory_bw_gbs: 3350
scaleup_link: NVLink 4
scaleup_bw_gbs: 200
scaleup_domain: 8
scaleout_bw_gbs: 50
watts: 700
