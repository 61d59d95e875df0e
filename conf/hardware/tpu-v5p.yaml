# Sources (docs/hardware.md): GCP, JAX.
name: TPU v5p
vendor: Google
architecture: tpu-v5p
device_names: [TPU v5, TPU v5p]
devices_per_package: 1
bf16_tflops: 459
memory_gb: 95
memory_bw_gbs: 2765
scaleup_link: ICI 3D torus
scaleup_bw_gbs: 600
scaleup_domain: 8960
scaleout_bw_gbs: 6.25
