"""Command-line overrides as the axes of a grid."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString, RangeSweep
from hydra.errors import HydraException

from flopslib.errors import InputError, unknown
from flopslib.validation import SUFFIXED_SIZE, parse_size

MAX_AXIS_VALUES = 1_000_000
MAX_POINTS = 100_000_000
BUNDLED_GROUPS = ("model", "sequence", "batch", "hardware", "parallel", "task", "experiment")
OWN_OPTION = "Your own go in --config-dir, as GROUP/NAME.yaml."
_PATH_KEY = re.compile(r"path$|\.dir$|^\+*calibration$|flops_function$")
_RANGE = re.compile(r"range\([^()]*\)")


@dataclass(frozen=True)
class Axis:
    """One override with all its values. A fixed override is an axis of one value."""

    key: str
    prefix: str
    is_group: bool
    values: tuple[Any, ...]
    texts: tuple[str, ...]
    """The values in Hydra's syntax."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def section(self) -> str:
        """The top-level key."""
        return re.split(r"[./@\[]", self.key)[0]

    def override(self, place: int | None = None) -> str:
        """The override of one value, or of all."""
        text = ",".join(self.texts) if place is None else self.texts[place]
        return f"~{self.key}" if (self.prefix, text) == ("~", "null") else f"{self.prefix}{self.key}={text}"


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def read_axes(lines: Iterable[str], loader: ConfigLoader, is_group: Callable[[str], bool]) -> list[Axis]:
    parser = OverridesParser.create(config_loader=loader)
    return [_axis(_parse(parser, line), loader, is_group) for line in lines]


def merged(axes: Iterable[Axis]) -> list[Axis]:
    """As in Hydra, the last override of a key wins and keeps the first one's place."""
    grid = list({(axis.key, axis.prefix == "~"): axis for axis in axes}.values())
    if (points := math.prod(map(len, grid))) > MAX_POINTS:
        raise InputError(f"The grid has {points:,} points; the limit is {MAX_POINTS:,}. Split it into several runs.")
    return grid


def unknown_option(group: str, given: object, options: Collection[str]) -> InputError:
    hints = {
        "model": "For a config.json, its folder or a Hub id, write model=hf model.path=PATH.",
        "hardware": "`sweep list hardware` shows them all.",
        "sequence": "A length is set by sequence.length=N.",
        "batch": "A size is set by batch.size=N.",
        "parallel": "A cluster's size is set by parallel.devices=N.",
    }
    hint = f"{hints.get(group, '')} {OWN_OPTION}".strip()
    return unknown("device" if group == "hardware" else group, given, options, hint)


def _parse(parser: OverridesParser, line: str) -> Override:
    key, _, value = line.partition("=")
    value = _RANGE.sub(lambda call: SUFFIXED_SIZE.sub(_whole_size, call[0]), value)
    attempts = [f"{key}={value}" if "=" in line else line]
    if _PATH_KEY.search(key):
        # Hydra's grammar has no room for `~`, brackets or most letters outside ASCII, and paths do.
        attempts.append(f"{key}={','.join(map(quoted, value.split(',')))}")
    reasons = []
    for attempt in attempts:
        try:
            return parser.parse_overrides([attempt])[0]
        except (HydraException, RecursionError) as error:
            reasons.append(str(error).partition("\n")[0])
    raise InputError(
        f"Cannot read {line!r:.120}: {reasons[0]:.200}. Write key=value, and quote an odd value: \"key='a b'\"."
    )


def _whole_size(typed: re.Match[str]) -> str:
    try:
        return str(parse_size(typed[0]))
    except ValueError:
        raise InputError(f"{typed[0]} is not a whole number.") from None


def _axis(override: Override, loader: ConfigLoader, is_group: Callable[[str], bool]) -> Axis:
    key = override.get_key_element().lstrip("+~")
    parsed = _parsed_values(override)
    values = tuple(map(Override._convert_value, parsed))
    group = is_group(override.key_or_group) and not any(isinstance(value, dict) for value in values)
    if not values:
        if group:
            typed = override.get_value_string().removeprefix("glob(").strip("*)")
            options = unknown_option(key, typed, loader.get_group_options(override.key_or_group))
            raise InputError(f"The grid is empty: {override.input_line} matches nothing. {options}")
        raise InputError(f"The grid is empty: {override.input_line} has no values. A range stops before its end.")
    if group and not override.is_delete() and (odd := [v for v in values if not isinstance(v, str | list)]):
        raise unknown_option(key, odd[0], loader.get_group_options(override.key_or_group))

    if key in BUNDLED_GROUPS and any(isinstance(value, list) for value in values):
        raise InputError(f"{override.input_line} would merge these into one {key}. For an axis write {key}=a,b.")

    prefix = override.get_key_element().removesuffix(key)
    if key in BUNDLED_GROUPS and group and prefix != "~":
        prefix = ""
    elif not (group or override.is_hydra_override() or prefix == "~"):
        # Hydra would judge a key by the default option alone. The section's own schema judges it later.
        prefix = "++"
    return Axis(key, prefix, group, values, tuple(map(Override._get_value_element_as_str, parsed)))


def _parsed_values(override: Override) -> list[Any]:
    if not override.is_sweep_override():
        return [override._value]
    if override.is_hydra_override():
        raise InputError(f"Hydra's own settings cannot be swept: {override.input_line}. Quote a value with a comma.")
    if not override.is_discrete_sweep():
        raise InputError(f"{override.input_line} is not a list of values. Use a list, range() or glob().")
    if isinstance(span := override._value, RangeSweep):
        assert span.start is not None and span.stop is not None
        if not span.step:
            raise InputError(f"{override.input_line} has a step of 0.")
        if not (span.stop - span.start) / span.step <= MAX_AXIS_VALUES:
            raise InputError(f"{override.input_line} has over {MAX_AXIS_VALUES:,} values, which is the limit.")
    return list(override.sweep_iterator())
