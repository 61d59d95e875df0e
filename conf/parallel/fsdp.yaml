# Plain fully sharded data parallelism.
devices: 64
tp: 1
pp: 1
cp: 1
ep: 1
vp: 1
micro_batch: 1
sharding: fsdp
recompute: full
