"""From whatever names a model to the config that `transformers` builds it from."""

import json
import os
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import CONFIG_MAPPING, AutoConfig, PreTrainedConfig

from flopslib import catalogue, config_files
from flopslib.loading import ModelEntry

Values = dict[str, Any]
# Types whose own code is on the Hub, and the class in `transformers` that has their layout.
BUILT_AS = {"kimi_k2": "deepseek_v3", "mimo": "qwen2"}


def read(source: str | os.PathLike[str] | Mapping[str, Any]) -> Values:
    if isinstance(source, Mapping):
        return deepcopy(dict(source))
    name = os.fsdecode(source)
    if isinstance(source, str) and name.lower() in catalogue.names("model"):
        return _from_entry(catalogue.entry("model", name.lower()))
    path = config_files.locate(name)
    values = config_files.read_mapping(path)
    return _from_entry(values) if config_files.is_yaml(path) else values


def parse(values: Values) -> PreTrainedConfig:
    model_type = BUILT_AS.get(values["model_type"], values["model_type"])
    if model_type not in CONFIG_MAPPING:
        raise LookupError(f"it has no model type {model_type!r}")
    # Through a file, since only that route applies every rule that a user's config.json meets.
    with TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(values | {"model_type": model_type}))
        config: PreTrainedConfig = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    _make_runnable(config.get_text_config(), values.get("text_config") or values)
    return config


def _from_entry(values: Mapping[str, Any]) -> Values:
    """A model's YAML holds edits of a file or of the defaults, with a decoder's keys at the top."""
    entry = ModelEntry.read(values)
    base = config_files.read_mapping(config_files.locate(entry.path)) if entry.path else {}
    base.setdefault("model_type", entry.model_type)
    edits = deepcopy(entry.model_extra or {})
    outer = parse(base)
    if not entry.path:
        _spell_for_transformers(edits)
    if edits:
        _forget_derived_lists(base)
    if "text_config" in outer.sub_configs and ("text_config" in base or not entry.path):
        own = {*outer.to_dict(), *outer.sub_configs} - set(outer.get_text_config().to_dict())
        text = {key: value for key, value in edits.items() if key not in own} | edits.get("text_config", {})
        edits = {key: value for key, value in (text | edits).items() if key in own or key == "tie_word_embeddings"}
        edits["text_config"] = text
    for key, value in edits.items():
        base[key] = (base.get(key) or {}) | value if key in outer.sub_configs else value
    return base


def _spell_for_transformers(keys: Values) -> None:
    """What a YAML may leave out or abridge, and `transformers` insists on."""
    if {"indexer_head_dim", "head_dim"} <= keys.keys():  # Qwen4
        keys |= {"partial_rotary_factor": min(keys["indexer_head_dim"] / keys["head_dim"], 1), "eos_token_id": 0}
    if set(keys.get("layer_types") or ()) & {0, 1}:  # MiniMax-M3
        keys["sparse_attention_config"] = {"sparse_attention_freq": keys.pop("layer_types")}


def _forget_derived_lists(values: Values) -> None:
    """A saved config spells out lists such as `layer_types`, which would mask an edit of the keys they came from."""
    text = values.get("text_config") or values
    for key in [key for key in text if key.endswith("layer_types")]:
        listed = text.pop(key)
        if getattr(parse(deepcopy(values)).get_text_config(), key, None) != listed:
            text[key] = listed


def _make_runnable(text: Any, given: Values) -> None:
    """Fit the defaults that bear on no count, and that the real model cannot run with at other sizes."""
    if (getattr(text, "pad_token_id", None) or 0) >= text.vocab_size:
        text.pad_token_id = 0
    if getattr(text, "kv_lora_rank", None) and "num_key_value_heads" not in given:
        text.num_key_value_heads = text.num_attention_heads
    if hasattr(text, "topk_group"):
        text.n_group = text.topk_group = 1
    rope = getattr(text, "rope_parameters", None) or {}
    if "mrope_section" in getattr(text, "ignore_keys_at_rope_validation", ()) and "mrope_section" not in rope:
        head_dim = getattr(text, "head_dim", None) or text.hidden_size // text.num_attention_heads
        frequencies = (int(head_dim * rope.get("partial_rotary_factor", 1)) + 1) // 2
        rope["mrope_section"] = [frequencies // 3, frequencies // 3, frequencies - 2 * (frequencies // 3)]
