# Sources (docs/hardware.md): MLE.
name: Gaudi 2
vendor: Intel
architecture: gaudi
device_names: [GAUDI2]
devices_per_package: 1
bf16_tflops: 432
fp8_tflops: 865
memory_gb: 96
memory_bw_gbs: 2460
scaleup_link: RoCE mesh
scaleup_bw_gbs: 262.5
scaleup_domain: 8
scaleout_bw_gbs: 37.5
matmul_bf16_tflops: 418.7
matmul_fp8_tflops: 826.5
watts: 600
