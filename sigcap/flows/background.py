"""Computing in another process, so that neither a kernel nor its compiler can stall the pen."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, MutableSequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Protocol, TypeVar, cast

from sigcap.parallel import allow_processes

Result = TypeVar("Result")

_steps: MutableSequence[int] = [0, 0]  # In a worker, memory shared with the window.


class Runner(Protocol):
    """How a flow has something computed: `job` is picklable, and `then` is given its result."""

    def __call__(self, job: Callable[[], Result], then: Callable[[Result], None]) -> None: ...


def report_progress(done: int, total: int) -> None:
    """The Progress to hand to a job that runs in a BackgroundProcess."""
    _steps[:] = done, total


class BackgroundProcess:
    """Runs jobs in order. It starts with the first one, and never outlives its parent."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self.steps: MutableSequence[int] = [0, 0]

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        try:
            return (self._pool or self._start()).submit(job)
        except BrokenProcessPool:
            self.stop()
            return self._start().submit(job)

    def stop(self) -> None:
        """End the process now, whatever it is doing."""
        if self._pool:
            self._lifeline.close()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _start(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        their_end, self._lifeline = context.Pipe(duplex=False)
        self.steps = cast(MutableSequence[int], context.RawArray("q", 2))
        self._pool = ProcessPoolExecutor(1, context, _serve, (their_end, self.steps))
        return self._pool


def _serve(lifeline: Connection, steps: MutableSequence[int]) -> None:
    global _steps
    _steps = steps
    allow_processes()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to handle.
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()


def _exit_when_cut(lifeline: Connection) -> None:
    try:
        lifeline.recv()
    finally:
        os._exit(0)
