"""A user's `--config-dir`, as a source of Hydra configs."""

from pathlib import Path

from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra.plugins.config_source import ConfigResult

from flopslib import config_files
from flopslib.errors import InputError


class UserFiles(FileConfigSource):
    @staticmethod
    def scheme() -> str:
        return "user"

    def load_config(self, config_path: str) -> ConfigResult:
        path = Path(self.path, self._normalize_file_name(config_path))
        # Hydra sets no limit on size, nesting or aliases.
        config_files.read_values(path)
        loaded = super().load_config(config_path)
        # Hydra overlooks a `# @package` line behind a byte order mark.
        loaded.header = self._get_header_dict(path.read_text("utf-8-sig"))
        if config_path.startswith("experiment/") and loaded.header["package"] is None:
            raise InputError(f"{path} is an experiment, so its first line must be `# @package _global_`.")
        return loaded
