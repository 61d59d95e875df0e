# Sources (docs/hardware.md): NPU.
# Commonly quoted, not confirmed: scaleup_domain.
name: Ascend 910B4
vendor: Huawei
architecture: ascend
device_names: [Ascend910B4]
devices_per_package: 1
bf16_tflops: 245.8
fp16_tflops: 245.8
scaleup_link: HCCS
scaleup_domain: 8
