"""Pydantic types for what users type, and their errors as one sentence."""

import re
from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral
from typing import Annotated, Any, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from flopslib.errors import InputError, unknown

MAX_SIZE = 2**40
SUFFIXED_SIZE = re.compile(r"(?<![\w.])(-?\d{1,15}(?:\.\d{1,15})?) ?([km])\b", re.IGNORECASE)
_SUFFIXES = {"k": 2**10, "m": 2**20}


def parse_size(value: Any) -> Any:
    """Expand `4k` to 4096 and `1m` to 1048576. Pydantic judges everything else."""
    if isinstance(value, bool):
        raise ValueError("should be a whole number")
    if isinstance(value, str) and (typed := SUFFIXED_SIZE.fullmatch(value.strip())):
        size = Fraction(typed[1]) * _SUFFIXES[typed[2].lower()]
        if size.denominator != 1:
            raise ValueError("should be a whole number")
        return int(size)
    return int(value) if isinstance(value, Integral) else value


def split_names(names: Any) -> Any:
    """Names typed as one text, such as `q_proj,v_proj`, as a list. Pydantic judges everything else."""
    return names.replace(",", " ").split() if isinstance(names, str) else names


Size = Annotated[int, Field(gt=0, le=MAX_SIZE), BeforeValidator(parse_size)]
Count = Annotated[int, Field(ge=0, le=MAX_SIZE), BeforeValidator(parse_size)]
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseModel):
    """Validated, immutable input."""

    # Deferred so that an import does not pay for every family's validator.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, protected_namespaces=())

    @classmethod
    def known_keys(cls) -> set[str]:
        aliases = (field.validation_alias for field in cls.model_fields.values())
        other_names = (str(name) for alias in aliases if isinstance(alias, AliasChoices) for name in alias.choices)
        return {*cls.model_fields, *other_names}

    @classmethod
    def read(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Validate `values`. An error names its key as `prefix` + key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = error.errors()
            # A misspelt key also shows up as a missing one, and the spelling is the cause.
            problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
            key = prefix + ".".join(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                raise unknown("key", key, (prefix + name for name in cls.known_keys())) from None
            if problem["type"] == "missing":
                raise InputError(f"{key} is missing.") from None
            reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
            subject = f"{key} is {problem['input']!r:.80}: " if problem["loc"] else ""
            raise InputError(f"{subject}{reason}{'' if reason.endswith('?') else '.'}") from None
