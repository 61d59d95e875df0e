# Sources (docs/hardware.md): NPU.
# Commonly quoted, not confirmed: memory_gb, scaleup_domain.
name: Ascend 910B1
vendor: Huawei
architecture: ascend
device_names: [Ascend910B1]
devices_per_package: 1
bf16_tflops: 373.9
fp16_tflops: 373.9
memory_gb: 64
scaleup_link: HCCS
scaleup_domain: 8
