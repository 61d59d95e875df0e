# Sources (docs/hardware.md): MLE, VERL.
# Derived from announced system totals.
name: Ascend 950DT
vendor: Huawei
architecture: ascend
device_names: [Ascend950DT]
devices_per_package: 1
bf16_tflops: 486
fp16_tflops: 486
fp8_tflops: 919
fp4_tflops: 1783
memory_gb: 96
memory_bw_gbs: 4000
scaleup_link: UnifiedBus
scaleup_bw_gbs: 840
