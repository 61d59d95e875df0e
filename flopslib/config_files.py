"""Reading a model's config from a file, a folder or the Hugging Face Hub."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from flopslib import catalogue
from flopslib.errors import InputError, unknown

MAX_JSON_MB, MAX_YAML_MB = 16, 0.25
MAX_YAML_VALUES = 100_000
YAML_SUFFIXES = (".yaml", ".yml")
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class _BoundedLoader(yaml.SafeLoader):
    """An alias counts as all that it stands for: a few nested ones could otherwise fill the memory."""

    def construct_document(self, node: yaml.Node) -> Any:
        pending, values = [node], 0
        while pending:
            if isinstance(inner := pending.pop().value, list):
                pending += (part for item in inner for part in (item if isinstance(item, tuple) else [item]))
                if (values := values + len(inner)) > MAX_YAML_VALUES:
                    raise ValueError(f"with its aliases written out, it holds over {MAX_YAML_VALUES:,} values.")
        return super().construct_document(node)


def locate(source: str) -> Path:
    """The file that `source` names. Anything on disk comes before the Hub."""
    try:
        path = Path(source).expanduser()
        exists = bool(source) and path.exists()
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot read {source:.200}: {getattr(error, 'strerror', error)}") from None
    if exists and path.is_dir():
        return path / "config.json"
    if exists or path.suffix.lower() in (".json", *YAML_SUFFIXES):
        return path
    if HUB_ID.fullmatch(source) and not path.parent.is_dir():
        return _download(source)
    if len(path.parts) > 1:
        return path
    raise unknown("model", source, catalogue.names("model"), "A config.json, its folder or a Hub id also works.")


def read_mapping(path: Path) -> dict[str, Any]:
    if not isinstance(values := read_values(path), dict):
        raise InputError(f"{path} is not a config: it holds no keys.")
    return values


def read_values(path: Path) -> Any:
    limit = MAX_YAML_MB if is_yaml(path) else MAX_JSON_MB
    try:
        with path.open("rb") as file:
            data = file.read(int(limit * 2**20) + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(data) > limit * 2**20:
        raise InputError(f"{path} is not a config: it is over {limit} MB.")
    try:
        return yaml.load(data, _BoundedLoader) if is_yaml(path) else json.loads(data)
    except RecursionError:
        raise InputError(f"{path} is not a config: it is nested too deeply.") from None
    except (ValueError, yaml.YAMLError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{path} is not valid {'YAML' if is_yaml(path) else 'JSON'}: {reason}") from None


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES


def _download(hub_id: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(hub_id, "config.json"))
    except Exception as error:  # The client raises its own errors and those of its HTTP library.
        reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        raise InputError(f"{hub_id} is not on disk, and the Hugging Face Hub gave no config ({reason}).") from error
