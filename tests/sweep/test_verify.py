import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from flopslib.families.llama import Mistral
from sweep import cli

needs_extra = pytest.mark.skipif(not all(map(find_spec, ("torch", "transformers", "peft"))), reason="no verify extra")
SIZES = {"vocab_size": 211, "hidden_size": 48, "num_attention_heads": 4, "num_key_value_heads": 2}
MISTRAL = {"model_type": "mistral", "num_hidden_layers": 3, "intermediate_size": 37, "sliding_window": 900, **SIZES}


@pytest.fixture
def verify(capsys):
    def run(*arguments):
        status = cli.main(["verify", *map(str, arguments)])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.fixture
def mistral(write):
    return write("model/config.json", json.dumps(MISTRAL))


def test_without_the_extra_one_message_names_it():
    code = "import sys; sys.modules['torch'] = None; from sweep import cli; sys.exit(cli.main(['verify', 'gpt2']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install 'flopslib[verify]'" in done.stderr and len(done.stderr.splitlines()) == 1


@needs_extra
def test_a_folder_agrees_at_a_length_past_its_window(verify, mistral):
    status, text = verify(mistral.parent, "--modules")
    assert status == 0
    assert "MistralForCausalLM, 1,233 tokens: all 8 figures agree" in text and "layers.0.mlp.up_proj" in text


@needs_extra
def test_a_forgotten_window_is_found(verify, mistral, monkeypatch):
    monkeypatch.setattr(Mistral, "mixer", lambda self, index: self.attention())
    status, text = verify(mistral)
    assert status == 1
    assert ["attention_core" in line for line in text.splitlines() if "DIFFERS" in line] == [True, True]


@needs_extra
def test_random_configs_find_a_wrong_bias_and_print_the_config(verify, monkeypatch):
    monkeypatch.setattr(Mistral, "mixer", lambda self, index: self.attention(window=self.sliding_window, out_bias=True))
    status, text = verify("mistral", "--random", 1)
    assert status == 1
    assert json.loads(text.splitlines()[0])["model_type"] == "mistral"


@needs_extra
def test_a_yaml_edits_a_saved_config(verify, write):
    saved = {"model_type": "gemma2", "num_hidden_layers": 2, "layer_types": ["sliding_attention", "full_attention"]}
    base = write("config.json", json.dumps(saved | SIZES))
    status, text = verify(write("deeper.yaml", f"path: {base}\nnum_hidden_layers: 5\n"), "--seq-len", 9)
    assert status == 0 and "0-4" in text


@needs_extra
def test_a_yaml_of_a_vision_language_model_with_images_and_lora(verify, write):
    entry = {"model_type": "qwen2_5_vl", "num_hidden_layers": 2, "tie_word_embeddings": True, **SIZES}
    entry["vision_config"] = {"depth": 2, "hidden_size": 64, "num_heads": 4, "out_hidden_size": 48}
    path = write("model.yaml", json.dumps(entry))
    status, text = verify(path, "--image", "2,10,6", "--image", "1x4x4", "--lora-rank", 4, "--lora-targets", "qkv")
    assert status == 0 and "trainable parameters" in text


@needs_extra
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seq-len", "1m"], "at most 16,384 tokens"),
        (["--seq-len", "0"], "seq_len"),
        (["--image", "1,4,4"], "no vision tower"),
        (["--lora-rank", "4", "--lora-targets", "q_prj"], "Did you mean 'q_proj'"),
    ],
)
def test_refusals(verify, mistral, arguments, message):
    status, text = verify(mistral, *arguments)
    assert status == 2 and message in text


@needs_extra
def test_a_config_that_the_real_model_cannot_run_is_no_difference(verify, write):
    status, text = verify(write("config.json", json.dumps(MISTRAL | {"hidden_act": "unheard_of"})))
    assert status == 2 and "Cannot build the model" in text and "unheard_of" in text
