# The fastest layout that fits. Pin any key, as in parallel.tp=1,2,4, and the rest is still searched.
devices: auto
tp: auto
pp: auto
cp: auto
ep: auto
vp: auto
micro_batch: auto
sharding: auto
recompute: auto
