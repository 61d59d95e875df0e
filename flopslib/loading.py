"""From whatever names a model to a `Model`."""

import os
from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict

from flopslib import catalogue, config_files
from flopslib.errors import InputError, about
from flopslib.families import family_of, is_known
from flopslib.model import Model
from flopslib.own_count import METHOD, OwnCount, find_function
from flopslib.validation import Rate, Settings

_PARTS = ("text_config", "vision_config", "audio_config")


class ModelEntry(Settings):
    """A model's YAML: `path` or `model_type`, and as further keys the config values to set."""

    model_config = ConfigDict(extra="allow")

    path: str | None = None
    model_type: str | None = None
    flops_function: str | None = None
    published_parameters: Rate | None = None
    """The size that the model's makers state, for checks. It bears on no count."""

    def base(self) -> dict[str, Any]:
        """The config that the further keys edit."""
        if self.path:
            return config_files.read_mapping(config_files.locate(self.path))
        return {"model_type": self.model_type}

    def build(self, name: str) -> Model:
        if self.path and self.model_type:
            raise InputError("Give either path or model_type. To read a config.json in a sweep, add model=hf.")
        if not (self.path or self.model_type or self.flops_function):
            raise InputError("A model needs a path or a model_type.")
        base, edits = self.base(), self.model_extra or {}
        own_count = None
        if self.flops_function:
            find_function(self.flops_function)
            own_count = OwnCount(self.flops_function, config=base | edits)
        return _build(name, base, edits, own_count, self.published_parameters)


def load(source: object) -> Model:
    """Load a catalogue name, a config.json, its folder, a model's YAML, a Hub id, a dict, or a config or model."""
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | os.PathLike):
        return _from_object(source)
    name = os.fsdecode(source)
    if isinstance(source, str) and name.lower() in catalogue.names("model"):
        return ModelEntry.read(catalogue.entry("model", name.lower())).build(name.lower())
    path = config_files.locate(name)
    values = config_files.read_mapping(path)
    with about(name):
        # Only a YAML file may name code to run. A config.json often comes from a stranger.
        return ModelEntry.read(values).build(name) if config_files.is_yaml(path) else _build(name, values, {}, None)


def _from_object(source: Any) -> Model:
    holder = source if isinstance(source, Mapping) else getattr(source, "config", source)
    config = dict(_keys_of(holder))
    config |= {part: keys for part in _PARTS if (keys := _keys_of(config.get(part)))}
    owner = next((thing for thing in (source, holder) if hasattr(thing, METHOD)), None)
    if not (config or owner or isinstance(holder, Mapping)):
        raise InputError(f"A model is a name, a path, a dict or a config, not {source!r:.80}.")
    own_count = None if owner is None else OwnCount(f"{type(owner).__name__}.{METHOD}", getattr(owner, METHOD))
    name = config.get("_name_or_path") or config.get("model_type") or type(source).__name__
    return _build(str(name), config, {}, own_count)


def _keys_of(config: Any) -> Mapping[str, Any]:
    if isinstance(config, Mapping):
        return config
    return config.to_dict() if hasattr(config, "to_dict") else getattr(config, "__dict__", {})


def _build(
    name: str,
    config: Mapping[str, Any],
    edits: Mapping[str, Any],
    own_count: OwnCount | None,
    published: float | None = None,
) -> Model:
    model_type = str(config.get("model_type") or "")
    if own_count and not is_known(model_type):
        return Model(name, model_type or "unknown", None, own_count, published)
    family = family_of(model_type).read(config)
    return Model(name, model_type, family.edited(edits).architecture(), own_count, published)
