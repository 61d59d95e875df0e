length: 4096
