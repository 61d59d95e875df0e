"""Grids, stored runs, logs and reports, behind the `sweep` command."""

from typing import Any

__all__ = ["expand_layers"]


def __getattr__(name: str) -> Any:
    # On demand, so that each subcommand loads only what it uses.
    if name != "expand_layers":
        raise AttributeError(f"module 'sweep' has no attribute {name!r}")
    from sweep.layer_rows import expand_layers

    return expand_layers
