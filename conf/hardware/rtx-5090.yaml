# Sources (docs/hardware.md): NANO, SPEC, KERN.
# Commonly quoted, not confirmed: fp8_tflops, tf32_tflops.
# Peaks are for fp32 accumulation, as in training.
name: GeForce RTX 5090
vendor: NVIDIA
architecture: blackwell-rtx
device_names: [NVIDIA GeForce RTX 5090]
devices_per_package: 1
bf16_tflops: 209.5
fp16_tflops: 209.5
fp8_tflops: 419
fp4_tflops: 1676
tf32_tflops: 104.8
memory_gb: 32
memory_bw_gbs: 1792
scaleup_link: PCIe 5
scaleup_bw_gbs: 64
watts: 575
