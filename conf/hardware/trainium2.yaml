# Sources (docs/hardware.md): AWS, MLE, TT.
# Set devices_per_package to 8 if cores are not paired.
name: Trainium2
vendor: AWS
architecture: trainium
device_names: [trn2, trn2n, trn2u]
devices_per_package: 4
bf16_tflops: 667
fp16_tflops: 667
fp8_tflops: 1299
tf32_tflops: 667
memory_gb: 96
memory_bw_gbs: 2900
scaleup_link: NeuronLink 3
scaleup_bw_gbs: 512
scaleup_domain: 16
scaleout_bw_gbs: 25
