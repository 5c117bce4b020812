"""A message that a flow has for the person at the screen."""

from typing import Literal, NamedTuple

Tone = Literal["plain", "good", "warn", "bad"]


class Message(NamedTuple):
    """A message without text is not shown."""

    text: str = ""
    tone: Tone = "plain"


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun, as in "1 take" or "1,200 takes"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"
