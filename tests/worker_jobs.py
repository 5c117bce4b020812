"""Jobs for worker processes. A worker imports its job's module, so this one imports little."""

import gc
import os
import time
import weakref

from sigcap.errors import SigcapError
from sigcap.log import notices


def whose_and_where(writer):
    return writer.id, os.getpid()


def refusing(name, writer):
    if writer.id == name:
        raise SigcapError(f"Not {name}.")


def dying(parent, writer):
    if os.getpid() != parent:
        os._exit(1)


def slow_in_a_worker(parent, mark, number):
    """A worker waits for the parent to do an item. Each is a notice, and the last an error."""
    if os.getpid() == parent:
        mark.touch()
    while not mark.exists():
        time.sleep(0.01)
    notices.error(str(number))
    if number == 19:
        raise SigcapError("Not 19.")
    return number, os.getpid()


class _Cycle:
    def __init__(self):
        self.itself = self


def leaving_a_cycle(mark):
    """`mark` is made once the cycle is freed, which Python is told not to do by itself."""
    gc.disable()
    weakref.finalize(_Cycle(), mark.touch)
