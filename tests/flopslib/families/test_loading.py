"""Each kind of source that `flopslib.load` takes."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

import flopslib
from flopslib import InputError

TINY = {
    "model_type": "llama",
    "vocab_size": 100,
    "hidden_size": 8,
    "intermediate_size": 20,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
PARAMETERS = 2 * 100 * 8 + 2 * (4 * 8 * 8 + 3 * 8 * 20 + 2 * 8) + 8


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps(TINY))
    return tmp_path


def test_every_kind_of_source(folder):
    (folder / "keys.yaml").write_text("".join(f"{key}: {value}\n" for key, value in TINY.items()))
    (folder / "pointer.yml").write_text("path: config.json\n")
    (folder / "windows.json").write_text(json.dumps(TINY), encoding="utf-8-sig")
    config = SimpleNamespace(to_dict=lambda: TINY)
    objects = [TINY, config, SimpleNamespace(config=config), SimpleNamespace(**TINY)]
    sources = [folder, folder / "config.json", "config.json", "keys.yaml", "pointer.yml", "windows.json", *objects]
    assert [flopslib.load(source).parameters for source in sources] == [PARAMETERS] * len(sources)


def test_nested_objects_and_a_loaded_model():
    text = {"num_hidden_layers": 3}
    model = flopslib.load(SimpleNamespace(model_type="qwen3_5", text_config=SimpleNamespace(**text)))
    assert len(model.architecture.layers) == 3
    assert flopslib.load(model) is model


@pytest.mark.parametrize("source", [None, 5, "", "x" * 5000, "~no-such-user/x", "a/\0.json"], ids=lambda s: f"{s!r:.9}")
def test_what_names_no_model_is_refused(folder, source):
    with pytest.raises(InputError):
        flopslib.load(source)


def test_a_hub_id_downloads_its_config(folder, monkeypatch):
    files = {("some-org/tiny", "config.json"): str(folder / "config.json")}
    monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace(hf_hub_download=lambda *key: files[key]))
    assert flopslib.load("some-org/tiny").parameters == PARAMETERS
    with pytest.raises(InputError, match="Hub gave no config"):
        flopslib.load("some-org/absent")


def test_a_catalogue_name_in_any_case():
    model = flopslib.load("Qwen3-30B-A3B")
    assert (model.name, model.family, model.published_parameters) == ("qwen3-30b-a3b", "qwen3_moe", 30.5e9)
    with pytest.raises(InputError, match="Did you mean 'qwen3-30b-a3b'"):
        flopslib.load("qwen3-30b")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("bad.json", "{", "not valid JSON"),
        ("bad.json", "[1]", "holds no keys"),
        ("bad.json", "[" * 200_000, "nested too deeply"),
        ("bad.json", " " * 2**25, "over 16 MB"),
        ("bad.yaml", "a: b\n" * 2**16, "over 0.25 MB"),
        ("bad.json", "{}", "no model_type"),
        ("bad.yaml", "hidden_size: 8", "a path or a model_type"),
        ("bad.yaml", "{path: config.json, model_type: llama}", "either path or model_type"),
        ("bad.yaml", "path: absent.json", "Cannot read absent.json"),
        ("bad.yaml", "{model_type: llama, published_parameters: 8B}", "published_parameters"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_names_the_cause(folder, name, text, cause):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        flopslib.load(name)


def test_only_a_yaml_may_name_a_function(folder):
    (folder / "count.py").write_text("def flops(seq_lens, config):\n    return sum(seq_lens) * config['hidden_size']\n")
    (folder / "own.yaml").write_text("path: config.json\nflops_function: count.py:flops\n")
    own = flopslib.load("own.yaml")
    assert (own.train_flops([3, 4]), own.parameters) == (7 * 8, PARAMETERS)
    (folder / "stranger.json").write_text(json.dumps(TINY | {"flops_function": "count.py:flops"}))
    assert flopslib.load("stranger.json").flops_source == "flopslib"


def test_an_object_that_counts_itself_needs_no_family():
    model = flopslib.load(SimpleNamespace(_get_num_floating_point_operations=lambda batch_size: 1000 * batch_size))
    assert (model.train_flops([5, 6, 7]), model.parameters) == (3000, None)


def test_a_model_imports_its_own_family_and_nothing_heavy():
    code = "import sys, flopslib; flopslib.load('gpt2').train_flops([8]); print(*sys.modules)"
    modules = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "flopslib.families.gpt" in modules
    assert not modules & {"flopslib.families.qwen", "flopslib.families.deepseek", "numpy", "pandas", "torch"}
