# Sources (docs/hardware.md): AIC, KERN.
# Peaks are the workstation card's, scaled to an observed 2430 MHz.
name: RTX PRO 6000 Blackwell Server
vendor: NVIDIA
architecture: blackwell-rtx
device_names: [NVIDIA RTX PRO 6000 Blackwell Server Edition]
devices_per_package: 1
bf16_tflops: 467.8
fp16_tflops: 467.8
fp8_tflops: 935.6
fp4_tflops: 1871.2
memory_gb: 96
scaleup_link: PCIe 5
scaleup_bw_gbs: 64
watts: 600
