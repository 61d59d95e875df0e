forward_only: true
mtp_layers: 0
