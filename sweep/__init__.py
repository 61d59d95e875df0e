"""Grids, stored runs, logs and reports, behind the `sweep` command."""
