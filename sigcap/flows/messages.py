"""A message that a flow has for the person at the screen."""

from typing import Literal, NamedTuple

from sigcap.words import counted as counted

Tone = Literal["plain", "good", "warn", "bad"]


class Message(NamedTuple):
    """A message without text is not shown."""

    text: str = ""
    tone: Tone = "plain"
