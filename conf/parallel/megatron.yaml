# Tensor and pipeline parallelism with a sharded optimizer.
devices: 64
tp: 4
pp: 4
cp: 1
ep: 1
vp: 1
micro_batch: 1
sharding: zero1
recompute: none
