"""The few pieces of Markdown that a README needs, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word means nothing, and is left so that the source reads well too.
_MARKUP = re.compile(r"[\\`*\[\]<>|~#$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


class Verbatim(str):
    """Markdown that sigcap wrote itself, which `text` leaves as it is."""


def text(plain: object) -> str:
    """On one line, with all markup escaped. It must not begin a line: `- a` would be a list."""
    if isinstance(plain, Verbatim):
        return plain
    printable = "".join(letter if letter.isprintable() else " " for letter in str(plain))
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable.split()))


def code(*names: str) -> Verbatim:
    """Names that hold no markup, such as those of files and columns, with commas between."""
    return Verbatim(", ".join(f"`{name}`" for name in names))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """None is an empty cell."""

    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join("" if cell is None else text(cell) for cell in cells) + " |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])
