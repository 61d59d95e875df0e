import itertools

import pandas as pd
import pytest

from sweep import cli
from sweep.store import open_run


@pytest.fixture
def run_sweep(tmp_path, monkeypatch):
    """Run a grid in this process and in a folder of its own; return the stored run."""
    monkeypatch.chdir(tmp_path)
    numbers = itertools.count()

    def run(*arguments, status=0):
        folder = tmp_path / f"run{next(numbers)}"
        assert cli.main([*arguments, f"hydra.sweep.dir={folder}"]) == status
        return open_run(folder)

    return run


@pytest.fixture
def tables():
    """Both tables of a run's folder as users read them, in an order that no sharding changes."""

    def read(folder):
        points, layers = (pd.read_parquet(folder / f"{name}.parquet") for name in ("points", "layers"))
        return points, layers.sort_values("workload_id", kind="stable", ignore_index=True)

    return read


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write
