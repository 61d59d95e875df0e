"""Families that another package adds, and the table of families in the docs."""

import re
from pathlib import Path

import pytest

import flopslib
from flopslib import families
from flopslib.families.__main__ import with_table

DOCS = Path(__file__).parents[3] / "docs" / "families.md"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package whose module is the example in the docs."""
    (example,) = [code for code in re.findall(r"```python\n(.*?)```", DOCS.read_text(), re.S) if "class Acme" in code]
    (tmp_path / "acme_models.py").write_text(example)
    info = tmp_path / "acme_models-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-models\nVersion: 1.0\n")
    points = "acme = acme_models:Acme\nllama = acme_models:Acme\ngone = acme_models:Gone\nodd = acme_models:blocks\n"
    (info / "entry_points.txt").write_text(f"[flopslib.families]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    caches = families._plugins, families.family_of
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


def test_an_entry_point_adds_a_family(installed):
    model = flopslib.load({"model_type": "acme", "num_hidden_layers": 3})
    per_token = 3 * (4 * 1024 * 1024 + 2 * 1024 * 4096) + 1024 * 32000
    pairs = sum(min(position, 512) for position in range(1, 1001))
    assert model.train_flops([1000]) == 6 * (1000 * per_token + 3 * pairs * 2 * 1024)
    with pytest.raises(flopslib.InputError, match="Did you mean 'acme'"):
        flopslib.load({"model_type": "acmee"})


def test_an_entry_point_cannot_replace_a_built_in_family(installed):
    assert flopslib.load({"model_type": "llama"}).parameters == 6_738_415_616  # Llama 2 7B


@pytest.mark.parametrize(("model_type", "cause"), [("gone", "Cannot load acme_models:Gone"), ("odd", "no subclass")])
def test_a_broken_entry_point_names_the_cause(installed, model_type, cause):
    with pytest.raises(flopslib.InputError, match=cause):
        flopslib.load({"model_type": model_type})


def test_the_docs_table_is_current():
    page = DOCS.read_text(encoding="utf-8")
    assert page == with_table(page), "Run: python -m flopslib.families docs/families.md"
