"""Putting numbers and lists into English sentences."""

from collections.abc import Iterable


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun, as in "1 take" or "1,200 takes"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Several things, as a sentence lists them.

    >>> listed(["x", "y", "pressure"]), listed(["x"])
    ('x, y and pressure', 'x')
    """
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
