# Sources (docs/hardware.md): MLE, JAX, TT.
name: TPU7x (Ironwood)
vendor: Google
architecture: tpu-v7x
device_names: [TPU7x]
devices_per_package: 2
bf16_tflops: 2307
fp8_tflops: 4614
memory_gb: 192
memory_bw_gbs: 7370
scaleup_link: ICI 3D torus
scaleup_bw_gbs: 600
scaleup_domain: 9216
