"""A user's `--config-dir`, as a source of Hydra configs."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra.plugins.config_source import ConfigResult

from flopslib import config_files
from flopslib.errors import InputError

MAX_LOOKUPS = 10_000
_REFERENCED_KEY = re.compile(r"\$\{[^${}]*?(\w+)\]?\s*\}")


class UserFiles(FileConfigSource):
    @staticmethod
    def scheme() -> str:
        return "user"

    def load_config(self, config_path: str) -> ConfigResult:
        path = Path(self.path, self._normalize_file_name(config_path))
        # Hydra sets no limit on size, nesting, aliases or interpolations.
        if _most_lookups(config_files.read_values(path)) > MAX_LOOKUPS:
            raise InputError(f"{path} has a value that takes over {MAX_LOOKUPS:,} interpolations to resolve.")
        loaded = super().load_config(config_path)
        # Hydra overlooks a `# @package` line behind a byte order mark.
        loaded.header = self._get_header_dict(path.read_text("utf-8-sig"))
        if config_path.startswith("experiment/") and loaded.header["package"] is None:
            raise InputError(f"{path} is an experiment, so its first line must be `# @package _global_`.")
        return loaded


def _most_lookups(values: Any) -> int:
    """For any one key. Keys that each mention the next one twice double it at every step."""
    mentions: dict[str, list[str]] = defaultdict(list)
    pending = [values]
    for mapping in pending:
        for key, value in mapping.items() if isinstance(mapping, dict) else ():
            mentions[str(key)] += _REFERENCED_KEY.findall(repr(value))
            pending.append(value)
    known: dict[str, int] = {}

    def lookups(key: str) -> int:
        if key not in known:
            known[key] = 0  # Keys of one name may stand in two sections, and look like a cycle.
            known[key] = sum(1 + lookups(other) for other in mentions.get(key, ()))
        return known[key]

    return max(map(lookups, mentions), default=0)
