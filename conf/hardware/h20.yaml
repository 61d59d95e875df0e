# Sources (docs/hardware.md): TT, VERL, ISIM, SPEC, KERN.
# No vendor datasheet. Scale-out assumes four adapters a node.
name: H20 96GB
vendor: NVIDIA
architecture: hopper
device_names: [NVIDIA H20]
devices_per_package: 1
bf16_tflops: 148
fp16_tflops: 148
fp8_tflops: 296
tf32_tflops: 74
memory_gb: 96
memory_bw_gbs: 4000
scaleup_link: NVLink 4
scaleup_bw_gbs: 450
scaleup_domain: 8
scaleout_bw_gbs: 25
watts: 400
