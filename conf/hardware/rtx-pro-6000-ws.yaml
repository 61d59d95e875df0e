# Sources (docs/hardware.md): NANO, SPEC, KERN.
name: RTX PRO 6000 Blackwell Workstation
vendor: NVIDIA
architecture: blackwell-rtx
device_names: [NVIDIA RTX PRO 6000 Blackwell Workstation Edition]
devices_per_package: 1
bf16_tflops: 503.8
fp16_tflops: 503.8
fp8_tflops: 1007.6
fp4_tflops: 2015.2
tf32_tflops: 251.9
memory_gb: 96
memory_bw_gbs: 1792
scaleup_link: PCIe 5
scaleup_bw_gbs: 64
watts: 600
