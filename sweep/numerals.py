"""Numbers as people write them: `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`, `45%`."""

import re
from collections.abc import Callable

from flopslib.errors import InputError

MISSING = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "\N{EN DASH}", "\N{EM DASH}"})
_SPACING = re.compile(r"(?<=\d)[\s'_\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_OTHER = {".": ",", ",": "."}
_FORMS = {
    mark: re.compile(rf"[+-]?(?:(?:\d{{1,40}}|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}}){{0,9}}[{group}]\d{{3}})"
                     rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d{{1,3}})?")
    for mark, group in _OTHER.items()
}  # fmt: skip


def decimal_mark(text: str, whole: bool = False) -> str | None:
    """The decimal mark that `text` proves, if it can be read in one way only."""
    digits, marks = _readings(text)
    if whole and (either := _EITHER.fullmatch(digits)) and not digits.endswith("000"):
        return _OTHER[either[1]]
    return marks[0] if len(marks) == 1 else None


def read_number(text: str, whole: bool, marks_nearby: Callable[[], set[str]]) -> int | float | str | None:
    """None for a missing value, and the text itself if it is no number. Its neighbours settle a `1,234`."""
    if text.lower() in MISSING:
        return None
    digits, marks = _readings(text)
    if not marks:
        return text
    mark = marks[0]
    if either := _EITHER.fullmatch(digits):
        mark = decimal_mark(digits, whole) or _settle(digits, either[1], whole, marks_nearby())
    plain = digits.replace(_OTHER[mark], "").replace(",", ".")
    if text.endswith("%"):
        return float(plain) / 100
    value = int(plain) if plain.lstrip("+-").isdecimal() else float(plain)
    return int(value) if whole and value % 1 == 0 else value


def _readings(text: str) -> tuple[str, list[str]]:
    """The text without spacing, and the decimal marks under which it is a number."""
    digits = _SPACING.sub("", text).rstrip("% ")
    return digits, [mark for mark, form in _FORMS.items() if form.fullmatch(digits)]


def _settle(digits: str, mark: str, whole: bool, nearby: set[str]) -> str:
    if len(nearby) == 1:
        return next(iter(nearby))
    # With nothing to go by, only the plain `1.234` of a real number and the `8,000` of a whole one are safe.
    if not nearby and mark == ("," if whole else "."):
        return "."
    as_decimal, as_thousands = digits.replace(",", "."), digits.replace(mark, "")
    raise InputError(f"{digits!r} may be {as_decimal} or {as_thousands}. Write {as_decimal}0 or {as_thousands}.")
