# Sources (docs/hardware.md): MLE, TT, KERN.
# Commonly quoted, not confirmed: scaleout_bw_gbs.
name: Instinct MI355X
vendor: AMD
architecture: cdna4
device_names: [AMD Instinct MI355X, AMD Instinct MI355 OAM]
devices_per_package: 1
bf16_tflops: 2500
fp16_tflops: 2500
fp8_tflops: 5000
fp4_tflops: 10100
memory_gb: 288
memory_bw_gbs: 8000
scaleup_link: Infinity Fabric
scaleup_bw_gbs: 535.5
scaleup_domain: 8
scaleout_bw_gbs: 50
matmul_bf16_tflops: 1565
watts: 1400
