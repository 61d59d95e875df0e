"""Searching a text log in blocks, so that prefixes do not matter and other lines cost next to nothing."""

import re
from collections.abc import Iterator
from heapq import merge
from math import nan
from pathlib import Path

BLOCK_CHARACTERS = 2**20
NUMBER = r"\d{1,20}(?:\.\d{0,30})?(?:[eE][+-]?\d{1,3})?"
STEP = r"\d{1,12}"
_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Cue:
    """A pattern within one line. A block that holds none of its `words` is not searched."""

    def __init__(self, pattern: str, *words: str) -> None:
        self.pattern, self.words = re.compile(pattern, re.ASCII), words

    def matches(self, block: str) -> Iterator[re.Match[str]]:
        return self.pattern.finditer(block) if any(word in block for word in self.words) else iter(())

    def found(self, match: re.Match[str]) -> bool:
        return match.re is self.pattern


def blocks(path: Path) -> Iterator[str]:
    """Whole lines without colour codes. A bare CR ends a line, and a cut last line has no end."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while block := file.read(BLOCK_CHARACTERS):
            block += file.readline(BLOCK_CHARACTERS)
            yield _ESCAPE.sub("", block) if "\x1b" in block else block


def scan(path: Path, *cues: Cue) -> Iterator[re.Match[str]]:
    """Every match of every cue, in the order of the file."""
    for block in blocks(path):
        yield from merge(*(cue.matches(block) for cue in cues), key=re.Match.start)


def number(value: object) -> float:
    """NaN for anything that is no number. Commas separate thousands, as trainers print them."""
    try:
        return nan if value is None else float(value.replace(",", "") if isinstance(value, str) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return nan


def duration(text: str) -> float:
    """The seconds in `11:12`, `1 day, 2:03:04` or `1h 2m 3s`."""
    named = sum(float(count) * _UNITS[unit] for count, unit in re.findall(r"(\d{1,9}) ?([dhms])", text[:60]))
    clock = re.search(r"(?:(\d{1,9}):)?(\d\d?):(\d\d)", text[:60])
    return named + (3600 * float(clock[1] or 0) + 60 * float(clock[2]) + float(clock[3]) if clock else 0)
