"""Sums over the lengths of documents, at the speed that a call in a training loop deserves."""

import struct
from collections.abc import Callable, Iterable, Sequence
from math import hypot
from operator import index, mul
from typing import Any

from flopslib.errors import InputError
from flopslib.validation import MAX_SIZE

Pieces = tuple[tuple[int, int, int], ...]
"""A piecewise quadratic in a document's length, as pieces (start, a, b) in rising order of start.

A document that is x tokens longer than `start` gets (a x + b x²) / 2 from that piece.
"""

# From this many documents on, an array repays the cost of making it.
_MANY, _MANY_FOR_FUNCTIONS = 200, 24
# Below this many tokens, a float's square root of the sum of squares gives the sum back exactly.
_EXACT_IN_FLOAT = 2**24


def positive_integers(values: Any, what: str) -> list[int]:
    try:
        # Arrays and tensors convert in one call; their own integers would overflow.
        numbers = list(map(index, values.tolist() if hasattr(values, "tolist") else values))
    except TypeError:
        raise InputError(f"{what} must be a list of whole numbers, not {values!r:.80}.") from None
    if not numbers:
        raise InputError(f"{what} is empty.")
    if min(numbers) <= 0:
        raise InputError(f"{what} must be positive, but holds {min(numbers)}.")
    if max(numbers) > MAX_SIZE:
        raise InputError(f"{what} holds a number above the limit of {MAX_SIZE:,}.")
    return numbers


def sum_of_pieces(terms: Iterable[tuple[Pieces, int]]) -> Pieces:
    """One quadratic for a weighted sum of several."""
    merged: dict[int, tuple[int, int]] = {}
    for pieces, weight in terms:
        for start, a, b in pieces:
            linear, square = merged.get(start, (0, 0))
            merged[start] = linear + weight * a, square + weight * b
    return tuple((start, *merged[start]) for start in sorted(merged))


def total_over(pieces: Pieces, lengths: Any) -> int:
    """The sum of a quadratic over `lengths`, which are checked on the way."""
    if type(lengths) is not list:
        lengths = lengths.tolist() if hasattr(lengths, "tolist") else lengths
        if not isinstance(lengths, list | tuple):
            lengths = positive_integers(lengths, "seq_lens")
    if len(lengths) >= _MANY and (array := _as_array(lengths)) is not None:
        return _total_of_array(pieces, array)
    try:
        # Anything but Python's integers makes a sum of another type.
        plain = type(lengths[0]) is int and type(tokens := sum(lengths)) is int and min(lengths) > 0
        plain = plain and (tokens <= MAX_SIZE or max(lengths) <= MAX_SIZE)
    except (TypeError, IndexError):
        plain = False
    if not plain:
        return total_over(pieces, positive_integers(lengths, "seq_lens"))
    doubled = 0
    for start, a, b in pieces:
        if start:
            lengths = _longer(lengths, start)
            tokens = sum(lengths)
        squares = int(hypot(*lengths) ** 2 + 0.5) if tokens < _EXACT_IN_FLOAT else sum(map(mul, lengths, lengths))
        if start:
            # Shifting the sums is quicker than shifting each length.
            beyond = tokens - start * len(lengths)
            doubled += a * beyond + b * (squares - start * (tokens + beyond))
        else:
            doubled += a * tokens + b * squares
    return doubled // 2


def total_with(pieces: Pieces, functions: Iterable[tuple[Callable[[Any], Any], int]], lengths: Any) -> int:
    """As `total_over`, plus weighted functions that take a length or an array, and stay under its square."""
    if type(lengths) is not list:
        lengths = positive_integers(lengths, "seq_lens")
    if len(lengths) >= _MANY_FOR_FUNCTIONS and (array := _as_array(lengths)) is not None:
        return _total_of_array(pieces, array) + sum([weight * int(of(array).sum()) for of, weight in functions])
    total = total_over(pieces, lengths)
    for of, weight in functions:
        for length in lengths:
            total += weight * of(index(length))
    return total


def _longer(lengths: Sequence[int], start: int) -> list[int]:
    return [length for length in lengths if length > start]


def _as_array(lengths: Sequence[int]) -> Any:
    """None unless all lengths are positive integers whose squares add up well within 64 bits."""
    import numpy as np

    try:
        array = np.frombuffer(struct.Struct(f"{len(lengths)}q").pack(*lengths), np.int64)
    except (struct.error, TypeError):
        return None
    fits = array.item(array.argmin()) > 0 and len(lengths) * array.item(array.argmax()) ** 2 < 2**61
    return array if fits else None


def _total_of_array(pieces: Pieces, array: Any) -> int:
    import numpy as np

    doubled = 0
    for start, a, b in pieces:
        beyond = np.maximum(array, start) - start if start else array
        doubled += a * int(np.add.reduce(beyond)) + b * int(beyond.dot(beyond))
    return doubled // 2
