# Sources (docs/hardware.md): GCP, JAX, MLE.
name: TPU v6e (Trillium)
vendor: Google
architecture: tpu-v6e
device_names: [TPU v6 lite, TPU v6e]
devices_per_package: 1
bf16_tflops: 918
fp8_tflops: 918
memory_gb: 32
memory_bw_gbs: 1638
scaleup_link: ICI 2D torus
scaleup_bw_gbs: 400
scaleup_domain: 256
