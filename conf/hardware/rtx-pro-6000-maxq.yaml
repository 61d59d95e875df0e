# Sources (docs/hardware.md): NANO, SPEC, KERN.
# Commonly quoted, not confirmed: fp8_tflops, fp4_tflops, tf32_tflops.
name: RTX PRO 6000 Blackwell Max-Q
vendor: NVIDIA
architecture: blackwell-rtx
device_names: [NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition]
devices_per_package: 1
bf16_tflops: 438.9
fp16_tflops: 438.9
fp8_tflops: 877.9
fp4_tflops: 1755.7
tf32_tflops: 219.5
memory_gb: 96
memory_bw_gbs: 1792
scaleup_link: PCIe 5
scaleup_bw_gbs: 64
watts: 300
