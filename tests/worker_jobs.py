"""Jobs for worker processes. A worker imports its job's module, so this one imports little."""

import os
import time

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
