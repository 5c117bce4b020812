"""A message that a flow has for the person at the screen."""

from typing import Literal, NamedTuple


class Remark(NamedTuple):
    """A remark without text is not shown."""

    text: str = ""
    tone: Literal["plain", "good", "warn", "bad"] = "plain"
