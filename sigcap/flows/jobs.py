"""Computing in another process, so that neither a kernel nor its compiler can stall the pen."""

import atexit
import gc
import multiprocessing
import threading
from collections.abc import Callable, MutableSequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from traceback import format_tb
from typing import Protocol, TypeVar, cast

from sigcap.errors import SigcapError
from sigcap.parallel import allow_processes, follow_parent

Result = TypeVar("Result")

_CRASHED = "The background process stopped, perhaps for lack of memory: try that again."
_SPAWN = multiprocessing.get_context("spawn")

_steps: MutableSequence[int] = [0, 0]  # In a worker, memory shared with the window.


class Runner(Protocol):
    """How a flow has something computed: `job` is picklable, and `then` is given its result."""

    def __call__(self, job: Callable[[], Result], then: Callable[[Result], None]) -> None: ...


def report_progress(done: int, total: int) -> None:
    """The Progress to hand to a job that runs in a BackgroundProcess."""
    _steps[:] = done, total


class BackgroundProcess:
    """Runs jobs in order. It starts with the first one, and never outlives its parent.

    A ProcessPoolExecutor cannot be stopped in mid-job: before Python 3.11.5 that deadlocks.
    """

    def __init__(self, tries: int = 1) -> None:
        """`tries` is how often a job is begun if the process dies under it."""
        self.steps = cast(MutableSequence[int], _SPAWN.RawArray("q", 2))
        self._tries = tries
        self._queue = ThreadPoolExecutor(1)
        self._child: tuple[BaseProcess, Connection] | None = None
        self._changing_child = threading.Lock()
        self._stopping = False

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        return self._queue.submit(self._run, job)

    def stop(self) -> None:
        """End the process now, whatever it is doing."""
        with self._changing_child:
            self._stopping = True
            if self._child:
                self._child[0].kill()
        self._queue.shutdown(cancel_futures=True)
        self._drop_child()
        self._queue, self._stopping = ThreadPoolExecutor(1), False

    def _run(self, job: Callable[[], Result]) -> Result:
        if self._child and not self._child[0].is_alive():
            self._drop_child()
        for _ in range(self._tries):
            connection = self._connection()
            try:
                connection.send(job)
                result, error = connection.recv()
            except (EOFError, OSError):
                self._drop_child()
                continue
            if error:
                raise error
            return cast(Result, result)
        raise SigcapError(_CRASHED)

    def _connection(self) -> Connection:
        with self._changing_child:
            if self._stopping:
                raise SigcapError(_CRASHED)
            if self._child is None:
                ours, theirs = _SPAWN.Pipe()
                process = _SPAWN.Process(target=_serve, args=(theirs, self.steps))
                with theirs:
                    process.start()
                atexit.register(process.kill)  # Or the interpreter would wait for it.
                self._child = process, ours
            return self._child[1]

    def _drop_child(self) -> None:
        with self._changing_child:
            if self._child:
                (process, connection), self._child = self._child, None
                process.kill()
                process.join()
                connection.close()
                atexit.unregister(process.kill)


def _serve(connection: Connection, steps: MutableSequence[int]) -> None:
    global _steps
    _steps = steps
    allow_processes()
    follow_parent()
    while True:
        try:
            connection.send((connection.recv()(), None))
        except (EOFError, BrokenPipeError):
            return
        except Exception as error:
            error.add_note("".join(format_tb(error.__traceback__)))
            connection.send((None, error))


def warm_up() -> None:
    from sigcap.engine.checks import check
    from sigcap.engine.profile import profile_writer
    from sigcap.synthetic import SyntheticSigner

    signatures = SyntheticSigner(seed=0).sign(10)
    check(signatures[0], signatures[5:])
    profile_writer(signatures[:5], signatures[5:])
    gc.collect()
    gc.freeze()  # Searching numba's many objects for garbage would delay a verdict by frames.
