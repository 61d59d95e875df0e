"""The bundled models and devices: the same YAML files that Hydra composes."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PACKAGE = Path(__file__).parent
# A wheel holds the folder inside the package, and a checkout beside it.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
FROM_PATH = "hf"
"""The model option that reads `model.path`, and is no model itself."""


@cache
def names(group: str) -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in (CONF / group).glob("*.yaml") if path.stem != FROM_PATH))


@cache
def entry(group: str, name: str) -> dict[str, Any]:
    return dict(yaml.load((CONF / group / f"{name}.yaml").read_bytes(), yaml.CSafeLoader))
