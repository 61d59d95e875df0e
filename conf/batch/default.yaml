# Sequences in an optimizer step, over all devices.
size: 512
