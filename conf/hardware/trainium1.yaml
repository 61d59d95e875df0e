# Sources (docs/hardware.md): AWS, TT.
name: Trainium
vendor: AWS
architecture: trainium
device_names: [trn1, trn1n]
devices_per_package: 2
bf16_tflops: 190
fp16_tflops: 190
fp8_tflops: 190
tf32_tflops: 190
memory_gb: 32
memory_bw_gbs: 820
scaleup_link: NeuronLink 2
scaleup_domain: 16
