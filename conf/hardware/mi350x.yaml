# Sources (docs/hardware.md): VERL, MLE, KERN.
# Commonly quoted, not confirmed: fp8_tflops, fp4_tflops, scaleout_bw_gbs.
name: Instinct MI350X
vendor: AMD
architecture: cdna4
device_names: [AMD Instinct MI350X, AMD Instinct MI350 OAM]
devices_per_package: 1
bf16_tflops: 2300
fp16_tflops: 2300
fp8_tflops: 4600
fp4_tflops: 9200
memory_gb: 288
memory_bw_gbs: 8000
scaleup_link: Infinity Fabric
scaleup_bw_gbs: 535.5
scaleup_domain: 8
scaleout_bw_gbs: 50
watts: 1000
