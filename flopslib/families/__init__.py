"""The model types that can be counted: the built-in ones, and those that installed packages add."""

import pkgutil
from functools import cache

from flopslib.errors import InputError, unknown
from flopslib.families.base import Family
from flopslib.families.model_types import MODEL_TYPES

ENTRY_POINT_GROUP = "flopslib.families"


def known_types() -> list[str]:
    return sorted({*MODEL_TYPES, *_plugins()})


def is_known(model_type: str) -> bool:
    return model_type in MODEL_TYPES or model_type in _plugins()


@cache
def family_of(model_type: str) -> type[Family]:
    """Only the module that describes this type is imported."""
    if not model_type:
        raise InputError("The config has no model_type.")
    if not is_known(model_type):
        raise unknown("model type", model_type, known_types(), "A model's own count can stand in: see flops_function.")
    place = f"{__name__}.{MODEL_TYPES[model_type]}" if model_type in MODEL_TYPES else _plugins()[model_type]
    try:
        family = pkgutil.resolve_name(place)
    except Exception as error:  # Importing another package can raise anything.
        raise InputError(
            f"Cannot load {place}, the family of {model_type} ({type(error).__name__}: {error})."
        ) from error
    if not (isinstance(family, type) and issubclass(family, Family)):
        raise InputError(f"{place}, the family of {model_type}, is no subclass of flopslib.families.Family.")
    return family


@cache
def _plugins() -> dict[str, str]:
    # Scanning the installed packages is slow, and a built-in type has no need of it.
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
