# Sources (docs/hardware.md): NPU, VERL, SPEC.
name: Ascend 910C (A3)
vendor: Huawei
architecture: ascend
device_names: [Ascend910_9392]
devices_per_package: 2
bf16_tflops: 707.8
fp16_tflops: 707.8
memory_gb: 128
memory_bw_gbs: 3200
scaleup_link: UnifiedBus
scaleup_bw_gbs: 392
scaleup_domain: 384
