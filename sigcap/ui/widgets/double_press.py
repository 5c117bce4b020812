"""Keeps the key or click that ends one step from also ending the next, before anyone has seen it.

Enter goes on from every screen, dialog and part of a visit, so they all share one clock.
"""

import math
import time
from collections.abc import Callable

_DOUBLE_PRESS_S = 0.4  # Qt's default for a double click.

_last_step_s = -math.inf


def is_double_press() -> bool:
    """Whether a step has only just ended."""
    return time.monotonic() - _last_step_s < _DOUBLE_PRESS_S


def note_step_ended() -> None:
    global _last_step_s
    _last_step_s = time.monotonic()


def end_step(action: Callable[[], object]) -> None:
    """Call `action`, unless a step has only just ended."""
    if not is_double_press():
        action()
        note_step_ended()  # Afterwards, since a second press waits in the queue meanwhile.
