# Sources (docs/hardware.md): MLE, JAX, SB.
name: TPU v5e
vendor: Google
architecture: tpu-v5e
device_names: [TPU v5 lite, TPU v5e]
devices_per_package: 1
bf16_tflops: 197
memory_gb: 16
memory_bw_gbs: 820
scaleup_link: ICI 2D torus
scaleup_bw_gbs: 200
scaleup_domain: 256
scaleout_bw_gbs: 3.125
