"""Reading a model's config from a file, a folder or the Hugging Face Hub."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from flopslib import catalogue
from flopslib.errors import InputError, unknown

MAX_FILE_BYTES = 16 * 2**20
YAML_SUFFIXES = (".yaml", ".yml")
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def locate(source: str) -> Path:
    """The file that `source` names. Anything on disk comes before the Hub."""
    path = Path(source).expanduser()
    if path.is_dir():
        return path / "config.json"
    if path.exists() or path.suffix.lower() in (".json", *YAML_SUFFIXES):
        return path
    if HUB_ID.fullmatch(source) and not path.parent.is_dir():
        return _download(source)
    if len(path.parts) > 1:
        return path
    raise unknown("model", source, catalogue.names("model"), "A config.json, its folder or a Hub id also works.")


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is not a config: it is over {MAX_FILE_BYTES // 2**20} MB.")
    try:
        values = yaml.safe_load(data) if is_yaml(path) else json.loads(data)
    except RecursionError:
        raise InputError(f"{path} is not a config: it is nested too deeply.") from None
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path} is not valid {'YAML' if is_yaml(path) else 'JSON'}: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} is not a config: it holds no keys.")
    return values


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES


def _download(hub_id: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(hub_id, "config.json"))
    except Exception as error:  # The client raises its own errors and those of its HTTP library.
        reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        raise InputError(f"{hub_id} is not on disk, and the Hugging Face Hub gave no config ({reason}).") from error
