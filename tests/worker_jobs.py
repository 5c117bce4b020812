"""Jobs for worker processes. A worker imports its job's module, so this one imports little."""

import os
import time

from sigcap.errors import SigcapError


def whose_and_where(writer):
    return writer.id, os.getpid()


def refusing(name, writer):
    if writer.id == name:
        raise SigcapError(f"Not {name}.")


def dying(writer):
    os._exit(1)


def slow_in_a_worker(parent, mark, number):
    if os.getpid() != parent:
        mark.touch()
        time.sleep(0.05)
    return number, os.getpid()
