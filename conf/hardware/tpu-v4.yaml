# Sources (docs/hardware.md): MLE, JAX, SB.
name: TPU v4
vendor: Google
architecture: tpu-v4
device_names: [TPU v4]
devices_per_package: 1
bf16_tflops: 275
memory_gb: 32
memory_bw_gbs: 1200
scaleup_link: ICI 3D torus
scaleup_bw_gbs: 270
scaleup_domain: 4096
scaleout_bw_gbs: 6.25
