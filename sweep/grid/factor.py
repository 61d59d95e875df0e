"""Each config section as a table over only the axes that it depends on.

Stock Hydra composes every point, a few each second. Here a section is merged once for each of its distinct settings.
Whatever this cannot prove to be independent is coupled, and a sample of points is held to stock composition.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from omegaconf import DictConfig, OmegaConf

from flopslib.errors import InputError
from sweep.console import err
from sweep.grid.axes import Axis
from sweep.grid.composer import Composer, Piece, explained, job_values, resolved

MAX_SETTINGS = 1_000_000
MAX_COMPOSITIONS = 20_000
SLOW_COMPOSITIONS = 200
ABSENT = None

_REFERENCE = re.compile(r"\$\{\s*([^${}]*)")
_READS_NO_SECTION = re.compile(r"oc\.env:|now:|\.\w|hydra:runtime\.cwd\s*$")
_NAMES_A_SECTION = re.compile(r"(\w+)[\w.\[\]\s]*$")
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*")

Place = Mapping[int, int]
"""For some axes, which of their values. The others stand at their first."""


class Setting(NamedTuple):
    """A section's resolved value at some points."""

    value: Any
    option: str | None
    edited: tuple[str, ...]
    """The keys that do not come as they are from the option's own files."""


class Factor(NamedTuple):
    axes: tuple[int, ...]
    settings: list[Setting]
    """One for each combination of the values of `axes`, the last varying fastest."""


class _CannotFactorError(Exception):
    pass


def factor(composer: Composer, axes: Sequence[Axis], first: DictConfig) -> dict[str, Factor]:
    """`first` is Hydra's own composition of the first point."""
    grid = _Grid(composer, axes)
    if grid.swept:
        try:
            factors = grid.factors()
            if all(grid.agrees(factors, place, first) for place in grid.samples()):
                return factors
        except _CannotFactorError:
            pass
    return grid.composed_one_by_one(first)


def referenced_sections(composer: Composer, axes: Sequence[Axis]) -> set[str]:
    """The top-level keys that some interpolation mentions."""
    text = _Grid(composer, axes).all_text()
    return {word for reference in _REFERENCE.findall(text) for word in re.findall(r"\w+", reference)}


class _Grid:
    def __init__(self, composer: Composer, axes: Sequence[Axis]) -> None:
        self.composer, self.axes = composer, axes
        self.swept = tuple(number for number, axis in enumerate(axes) if len(axis) > 1)
        self.option = cache(composer.option)
        groups = [number for number in self.swept if axes[number].is_group]
        by_value = any(piece.picks_by_value for piece in composer.pieces(self._group_overrides({})))
        # A coupled axis may change which files are merged, so Hydra makes a defaults list for each of its values.
        self.coupled = tuple(number for number in groups if by_value or not self._is_plain(axes[number]))
        self.plain = {axes[number].key: number for number in groups if number not in self.coupled}
        self._by_choice: dict[tuple[int, ...], list[Piece]] = {}

    def _is_plain(self, axis: Axis) -> bool:
        names = [value for value in axis.values if isinstance(value, str) and "/" not in value]
        simple = axis.key == axis.section and axis.prefix != "~" and len(names) == len(axis)
        return simple and all(self.option(axis.key, name).plain for name in names)

    def _group_overrides(self, place: Place) -> tuple[str, ...]:
        return tuple(axis.override(place.get(number, 0)) for number, axis in enumerate(self.axes) if axis.is_group)

    def places(self, axes: Sequence[int], limit: int = MAX_SETTINGS) -> Iterator[Place]:
        sizes = [len(self.axes[number]) for number in axes]
        if (count := math.prod(sizes)) > limit:
            keys = ", ".join(self.axes[number].key for number in axes)
            raise InputError(f"{keys} make {count:,} settings that depend on each other; the limit is {limit:,}.")
        return (dict(zip(axes, places, strict=True)) for places in product(*map(range, sizes)))

    def pieces(self, place: Place) -> list[Piece]:
        choice = {number: place.get(number, 0) for number in self.coupled}
        if (key := tuple(choice.values())) not in self._by_choice:
            self._by_choice[key] = self.composer.pieces(self._group_overrides(choice))
        return self._by_choice[key]

    def _own_pieces(self, section: str, place: Place) -> Iterator[Piece]:
        for piece in self.pieces(place):
            if section in piece.content:
                number = self.plain.get(piece.group) if piece.plain else None
                yield piece if number is None else self.option(section, self.axes[number].values[place.get(number, 0)])

    def _every_piece(self) -> list[Piece]:
        coupled = [piece for place in self.places(self.coupled, MAX_COMPOSITIONS) for piece in self.pieces(place)]
        return coupled + [self.option(key, name) for key, n in self.plain.items() for name in self.axes[n].values]

    def all_text(self, section: str | None = None) -> str:
        """Everything that can end up in a section, as text to search for interpolations."""
        sources: list[Any] = [axis.values for axis in self.axes if section in (None, axis.section)]
        sources += [piece.content.get(section) if section else piece.content for piece in self._every_piece()]
        return repr(sources)

    def factors(self) -> dict[str, Factor]:
        values = [axis for axis in self.axes if not axis.is_group and axis.section != "hydra"]
        if any(axis.prefix == "~" or not _PLAIN_KEY.fullmatch(axis.key) for axis in values):
            raise _CannotFactorError
        pieces = self._every_piece()
        if self.plain and any(piece.picks_by_value for piece in pieces):
            raise _CannotFactorError
        sections = {key for piece in pieces for key in piece.content} | {axis.section for axis in values}
        reads = {section: _reads(self.all_text(section), sections) for section in sections}
        return {section: self._factor(section, reads) for section in sorted(sections)}

    def _factor(self, section: str, reads: Mapping[str, set[str] | None]) -> Factor:
        needed = [section]
        for name in needed:
            needed += sorted((reads[name] or set()) - set(needed))
        axes = tuple(n for n in self.swept if n in self.coupled or self.axes[n].section in needed)
        settings = []
        for place in self.places(axes):
            value = self._merged(section, place)
            if reads[section] is not None:
                with explained():
                    value = resolved(OmegaConf.create({name: self._merged(name, place) for name in needed}), section)
            settings.append(self.setting(section, value, place))
        return Factor(axes, settings)

    def _merged(self, section: str, place: Place) -> Any:
        value = _merge_all(piece.content[section] for piece in self._own_pieces(section, place))
        for number, axis in enumerate(self.axes):
            if axis.section == section and not axis.is_group:
                value = _assign(value, axis.key.split(".")[1:], axis.values[place.get(number, 0)])
        return value

    def setting(self, section: str, value: Any, place: Place) -> Setting:
        if section not in ("model", "hardware") or not isinstance(value, dict):
            return Setting(value, None, ())
        own = [piece for piece in self._own_pieces(section, place) if piece.group.partition("/")[0] == section]
        number = next((n for n, axis in enumerate(self.axes) if axis.key == section and axis.is_group), None)
        option = own[-1].option if own else None
        if number is not None and self.axes[number].prefix != "~":
            option = str(self.axes[number].values[place.get(number, 0)])
        given = dict(flattened(_merge_all(piece.content[section] for piece in own) or {}))
        typed = {axis.key for axis in self.axes}
        edited = (key for key, leaf in flattened(value) if given.get(key) != leaf or f"{section}.{key}" in typed)
        return Setting(value, option, tuple(sorted(edited)))

    def samples(self) -> list[Place]:
        spread = ({n: int(share * (len(self.axes[n]) - 1) + 0.5 * (n % 2)) for n in self.swept} for share in (0.5, 1))
        return [{}, *spread]

    def _composed(self, place: Place, first: DictConfig) -> dict[str, Any]:
        if not any(place.values()):
            return job_values(first)
        return job_values(self.composer.compose([axis.override(place.get(n, 0)) for n, axis in enumerate(self.axes)]))

    def agrees(self, factors: Mapping[str, Factor], place: Place, first: DictConfig) -> bool:
        stock = self._composed(place, first)
        for section, (axes, settings) in factors.items():
            row = (
                np.ravel_multi_index([place.get(n, 0) for n in axes], [len(self.axes[n]) for n in axes]) if axes else 0
            )
            if settings[row].value != stock.pop(section, ABSENT):
                return False
        return not stock

    def composed_one_by_one(self, first: DictConfig) -> dict[str, Factor]:
        places = list(self.places(self.swept, MAX_COMPOSITIONS))
        if len(places) > SLOW_COMPOSITIONS:
            err.print(f"This config couples its axes, so Hydra composes each of {len(places):,} points, which is slow.")
        points = [(place, self._composed(place, first)) for place in places]
        return {
            section: Factor(self.swept, [self.setting(section, values.get(section), place) for place, values in points])
            for section in sorted({section for _, values in points for section in values})
        }


def _reads(text: str, sections: set[str]) -> set[str] | None:
    """The sections that the interpolations in `text` may read; None if there is nothing to resolve."""
    references = _REFERENCE.findall(text)
    reads: set[str] = set()
    for reference in (reference for reference in references if not _READS_NO_SECTION.match(reference)):
        if reference.startswith("hydra"):
            raise _CannotFactorError
        named = _NAMES_A_SECTION.match(reference)
        reads |= {named[1]} & sections if named else sections
    return reads if references or "???" in text else None


def _merge_all(values: Iterable[Any]) -> Any:
    merged = ABSENT
    for value in values:
        merged = _merge(merged, value)
    return merged


def _merge(old: Any, new: Any) -> Any:
    """`OmegaConf.merge` on plain values, a hundred times quicker."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), value) for key, value in new.items()}
    if isinstance(old, str) and "${" in old and isinstance(new, dict):
        raise _CannotFactorError
    return old if new == "???" and old is not None else new


def _assign(old: Any, path: Sequence[str], new: Any) -> Any:
    if not path:
        return _merge(old, new) if isinstance(new, dict) else new
    if not isinstance(old, dict | None):
        raise _CannotFactorError
    return {**(old or {}), path[0]: _assign((old or {}).get(path[0]), path[1:], new)}


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
