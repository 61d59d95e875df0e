# Sources (docs/hardware.md): NPU, VERL.
# Commonly quoted, not confirmed: memory_gb, scaleup_domain.
name: Ascend 910B2
vendor: Huawei
architecture: ascend
device_names: [Ascend910B2]
devices_per_package: 1
bf16_tflops: 353.9
fp16_tflops: 353.9
memory_gb: 64
scaleup_link: HCCS
scaleup_domain: 8
