"""The one error that bad input raises, and the wording it shares."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MOST_CHOICES_LISTED = 16


class InputError(ValueError):
    """Input that cannot be counted. The message names the cause."""


def unknown(kind: str, given: object, choices: Iterable[str], hint: str = "") -> InputError:
    """The error for a name that is not among `choices`, with the nearest ones."""
    valid, typed = sorted(set(choices)), str(given).lower()[:200]
    lowered = {choice.lower(): choice for choice in valid}
    containing = [choice for choice in lowered if typed and typed in choice]
    similar = difflib.get_close_matches(typed, lowered)
    nearest = [lowered[choice] for choice in dict.fromkeys(containing or similar)][:6]
    sentences = [f"Unknown {kind} {given!r:.200}."]
    if nearest:
        sentences.append(f"Did you mean {' or '.join(map(repr, nearest))}?")
    elif len(valid) <= MOST_CHOICES_LISTED:
        sentences.append(f"Choose from: {', '.join(valid)}.")
    else:
        sentences.append(f"The nearest is {lowered[difflib.get_close_matches(typed, lowered, 1, 0)[0]]!r}.")
    return InputError(" ".join([*sentences, hint]).strip())


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Say which model or file an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error
