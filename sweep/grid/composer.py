"""Stock Hydra composition, and the config files behind it. The only module that reaches into Hydra's loader."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.hydra import Hydra
from hydra._internal.sources_registry import SourcesRegistry
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.default_element import ResultDefault
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from flopslib.catalogue import CONF
from flopslib.errors import InputError
from sweep.grid.axes import Axis, read_axes, unknown_option
from sweep.grid.user_files import UserFiles

PRIMARY_CONFIG = "flopslib"
LAUNCHER_EXTRAS = {"joblib": "joblib", "submitit_local": "submitit", "submitit_slurm": "submitit", "ray": "ray"}


class Piece(NamedTuple):
    """One file of a defaults list, placed in its package, without Hydra's own settings."""

    group: str
    option: str
    content: dict[str, Any]
    plain: bool
    """It fills its group's section and nothing else."""
    picks_by_value: bool
    """Its defaults list holds an interpolation."""


class Composer:
    def __init__(self, config_dirs: Sequence[str], config_name: str = PRIMARY_CONFIG) -> None:
        version.setbase("1.3")
        search_path = create_config_search_path(str(CONF))
        SourcesRegistry.instance().register(UserFiles)
        for folder in config_dirs:
            if not (path := Path(folder).expanduser()).is_dir():
                raise InputError(f"--config-dir {folder} is not a folder.")
            # Ahead of ours: Hydra would silently pass over a user's file that is named like a bundled one.
            search_path.prepend(
                "command-line", f"{UserFiles.scheme()}://{path.absolute()}", SearchPathQuery(provider="main")
            )
        GlobalHydra.instance().clear()
        self.hydra = Hydra.create_main_hydra2("sweep", search_path)
        self.loader = cast(ConfigLoaderImpl, self.hydra.config_loader)
        self.config_name = config_name
        with explained():
            _, self._files = self.loader._parse_overrides_and_create_caching_repo(config_name, [])

    def axes(self, lines: Sequence[str]) -> list[Axis]:
        return read_axes(lines, self.loader, self._files.group_exists)

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        with explained():
            return self.loader.load_configuration(self.config_name, list(overrides), RunMode.RUN)

    def pieces(self, overrides: Sequence[str]) -> list[Piece]:
        """The files that these overrides select, in the order in which they merge."""
        with explained():
            parsed, _ = self.loader._parse_overrides_and_create_caching_repo(None, list(overrides))
            defaults = create_defaults_list(self._files, self.config_name, parsed, True, False).defaults
            return [self._piece(default) for default in defaults if not str(default.config_path).startswith("hydra/")]

    def option(self, group: str, option: str) -> Piece:
        with explained():
            if not self._files.config_exists(f"{group}/{option}"):
                raise unknown_option(group, option, self._files.get_group_options(group))
            return self._piece(ResultDefault(f"{group}/{option}", package=group))

    def sweeper_params(self, group: str, option: str) -> Any:
        loaded = self._files.load_config(f"{group}/{option}")
        return loaded and OmegaConf.select(loaded.config, "hydra.sweeper.params")

    def _piece(self, default: ResultDefault) -> Piece:
        path = str(default.config_path)
        loaded = self._files.load_config(path)
        assert loaded
        content: Any = OmegaConf.to_container(loaded.config)
        if isinstance(content, dict):
            content.pop("defaults", None)
        for key in reversed(default.package.split(".") if default.package else []):
            content = {key: content}
        if not isinstance(content, dict):
            raise InputError(f"{path}.yaml must hold keys.")
        content.pop("hydra", None)
        group, _, option = path.rpartition("/")
        others = [entry for entry in loaded.defaults_list or () if not entry.is_self()]
        plain = not others and loaded.header["package"] is None and default.package == group
        return Piece(group, option, content, plain, any("${" in repr(entry) for entry in others))


def job_values(config: DictConfig) -> dict[str, Any]:
    """A composed config's resolved sections."""
    HydraConfig.instance().cfg = cast(Any, config)  # `set_config` would make Hydra's own section read-only.
    return {str(key): resolved(config, str(key)) for key in config if key != "hydra"}


def resolved(config: DictConfig, key: str) -> Any:
    with explained():
        value = config[key]
        return (
            OmegaConf.to_container(value, resolve=True, throw_on_missing=True) if OmegaConf.is_config(value) else value
        )


@contextmanager
def explained() -> Iterator[None]:
    """Turn what Hydra, OmegaConf and YAML raise into one message."""
    try:
        yield
    except InputError:
        raise
    except MissingConfigException as error:
        raise _missing(error) from None
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key} needs a value: add {error.full_key}=...") from None
    except RecursionError:
        raise InputError("The config is nested too deeply, or a defaults list includes its own file.") from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        causes = (" ".join(str(cause).split()) for cause in (error, error.__cause__) if cause)
        raise InputError(" ".join(causes).strip()) from None


def _missing(error: MissingConfigException) -> InputError:
    path = str(error.missing_cfg_file)
    group, _, option = path.partition("/") if not path.startswith("hydra/") else path.rpartition("/")
    if group == "hydra/launcher" and option in LAUNCHER_EXTRAS:
        return InputError(f"The {option} launcher is not installed: pip install 'flopslib[{LAUNCHER_EXTRAS[option]}]'.")
    if options := GlobalHydra.instance().config_loader().get_group_options(group):
        return unknown_option(group, option, options)
    return InputError(str(error).partition("\n")[0])
