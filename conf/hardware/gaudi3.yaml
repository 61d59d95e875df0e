# Sources (docs/hardware.md): MLE.
name: Gaudi 3
vendor: Intel
architecture: gaudi
device_names: [GAUDI3]
devices_per_package: 1
bf16_tflops: 1677
fp16_tflops: 459
fp8_tflops: 1677
tf32_tflops: 459
memory_gb: 128
memory_bw_gbs: 3700
scaleup_link: RoCE mesh
scaleup_bw_gbs: 525
scaleup_domain: 8
scaleout_bw_gbs: 75
matmul_bf16_tflops: 1243
matmul_fp8_tflops: 1289.5
watts: 900
