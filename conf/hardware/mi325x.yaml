# Sources (docs/hardware.md): MLE, KERN.
# Commonly quoted, not confirmed: scaleout_bw_gbs.
name: Instinct MI325X
vendor: AMD
architecture: cdna3
device_names: [AMD Instinct MI325X, AMD Instinct MI325 OAM]
devices_per_package: 1
bf16_tflops: 1307.4
fp16_tflops: 1307.4
fp8_tflops: 2614.9
tf32_tflops: 653.7
memory_gb: 256
memory_bw_gbs: 6000
scaleup_link: Infinity Fabric
scaleup_bw_gbs: 448
scaleup_domain: 8
scaleout_bw_gbs: 50
matmul_bf16_tflops: 784.9
watts: 1000
