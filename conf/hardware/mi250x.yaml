# Sources (docs/hardware.md): MLE, TT.
# Commonly quoted, not confirmed: scaleup_domain.
name: Instinct MI250X
vendor: AMD
architecture: cdna2
device_names: [AMD Instinct MI250X, AMD Instinct MI250X/MI250, AMD Instinct MI250X / MI250]
devices_per_package: 2
bf16_tflops: 383
fp16_tflops: 383
memory_gb: 128
memory_bw_gbs: 3277
scaleup_link: Infinity Fabric
scaleup_bw_gbs: 350
scaleup_domain: 4
scaleout_bw_gbs: 25
watts: 560
