"""From whatever names a model to the config that `transformers` builds it from."""

import json
import os
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic_core import to_jsonable_python
from transformers import CONFIG_MAPPING, AutoConfig, PreTrainedConfig

from flopslib import catalogue, config_files
from flopslib.families import family_of
from flopslib.families.keys import ConfigPart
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
    """A model's YAML holds edits of a file or of the defaults. `transformers` gets them under its own names."""
    entry = ModelEntry.read(values)
    config = entry.base()
    family = family_of(config["model_type"]).read(config)
    edits = entry.model_extra or {}
    _rewrite(config, family, family.edited(edits))
    if not entry.path and {"indexer_head_dim", "head_dim"} <= edits.keys():
        # These bear on no count, so a YAML lacks them, but Qwen4's config is invalid without them.
        rotary = min(edits["indexer_head_dim"] / edits["head_dim"], 1)
        config.get("text_config", config).update(partial_rotary_factor=rotary, eos_token_id=0)
    return config


def _rewrite(config: Values, before: ConfigPart | None, after: ConfigPart) -> None:
    """Replace each key that an edit gave, changed or removed, under whichever name it stands."""
    old, new = before.given() if before else {}, after.given()
    for name in old | new:
        if name in old.keys() & new.keys() and old[name] == new[name]:
            continue
        if not isinstance(part := new.get(name), ConfigPart):
            for key in [key for key in config if after.other_names().get(key, key) == name]:
                del config[key]
            config |= {name: to_jsonable_python(part)} if name in new else {}
        elif config.get(name):
            _rewrite(config[name], old[name], part)
        elif name == "text_config" and "num_hidden_layers" in config:
            # The published configs of some types have the decoder's keys at the top.
            _rewrite(config, old[name], part)
        else:
            config[name] = {}
            _rewrite(config[name], None, part)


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
