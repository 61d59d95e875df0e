"""From Hydra overrides to a plan of the grid, and from the plan to tables."""
