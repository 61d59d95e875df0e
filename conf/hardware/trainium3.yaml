# Sources (docs/hardware.md): AWS, TT.
name: Trainium3
vendor: AWS
architecture: trainium
device_names: [trn3, trn3u]
devices_per_package: 4
bf16_tflops: 671
fp16_tflops: 671
fp8_tflops: 2517
fp4_tflops: 2517
tf32_tflops: 671
memory_gb: 144
memory_bw_gbs: 4900
scaleup_link: NeuronLink 4
scaleup_bw_gbs: 1280
