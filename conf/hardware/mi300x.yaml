# Sources (docs/hardware.md): MLE, VERL, KERN.
# Commonly quoted, not confirmed: scaleout_bw_gbs.
name: Instinct MI300X
vendor: AMD
architecture: cdna3
device_names: [AMD Instinct MI300X]
devices_per_package: 1
bf16_tflops: 1307.4
fp16_tflops: 1307.4
fp8_tflops: 2614.9
tf32_tflops: 653.7
memory_gb: 192
memory_bw_gbs: 5300
scaleup_link: Infinity Fabric
scaleup_bw_gbs: 448
scaleup_domain: 8
scaleout_bw_gbs: 50
matmul_bf16_tflops: 668.4
watts: 750
