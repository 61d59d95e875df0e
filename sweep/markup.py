"""Writing text from users into other formats, so that it stays text."""

import html
import re
from collections.abc import Iterable, Sequence

# An underscore inside a word is no emphasis, and a colon only starts a link before a slash.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=/)|(?<=www)\.")


def printable(text: object) -> str:
    """One line without control characters, which a terminal would obey and XML cannot hold."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def markdown(text: object) -> str:
    return html.escape(_MARKDOWN.sub(r"\\\g<0>", printable(text)), quote=False)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int) -> str:
    """A table whose columns after the first `text_columns` are aligned right."""
    rule = "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns)
    first, *rest = (f"| {' | '.join(map(markdown, cells))} |" for cells in (header, *rows))
    return "\n".join([first, rule, *rest])
