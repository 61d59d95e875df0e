frozen: []
mtp_layers: 0
