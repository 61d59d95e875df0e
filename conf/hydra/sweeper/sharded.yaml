_target_: hydra_plugins.flopslib_sweeper.ShardedSweeper
# Points in one job.
shard_size: 100000
# Jobs that go to the launcher at once; null is all.
max_batch_size: null
params: null
