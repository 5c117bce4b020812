"""How long jobs say where they are."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the number of steps done and their total."""


def unreported(done: int, total: int) -> None:
    """The Progress of a job that nobody watches."""
