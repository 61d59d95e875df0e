lora: true
rank: 16
targets: [all-linear]
frozen: []
mtp_layers: 0
