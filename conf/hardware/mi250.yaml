# Sources (docs/hardware.md): MLE.
name: Instinct MI250
vendor: AMD
architecture: cdna2
device_names: [AMD Instinct MI250X/MI250, AMD Instinct MI250X / MI250]
devices_per_package: 2
bf16_tflops: 362
fp16_tflops: 362
memory_gb: 128
memory_bw_gbs: 3277
scaleup_link: Infinity Fabric
