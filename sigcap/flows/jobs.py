"""Running jobs in background processes, so that neither a kernel nor numba can stall the pen.

A job is a picklable function without arguments. A flow hands it to a `Runner` and is called back.
The window has two `BackgroundProcess`es, so that long work never queues ahead of a live check:

- `Shell.live_worker` does what a signer waits for. `Screen.run` and `Shell.run` are its Runners.
- `Shell.long_worker` does long work behind a progress bar. Its `NamedRunner` is `Shell.run_job`.

A job that will probably be wanted soon can be done `ahead`, as in the pause that ends a take.
"""

import atexit
import gc
import multiprocessing
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, MutableSequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Generic, Protocol, TypeVar, cast

from sigcap.errors import SigcapError
from sigcap.log import sendable
from sigcap.parallel import allow_processes, follow_parent

Result = TypeVar("Result")

_CRASH_MESSAGE = "The background process stopped, perhaps for lack of memory: try that again."
_KEPT_RESULTS = 6  # Of jobs done ahead: more than one take needs.
_IDLE_S = 0.05  # The jobs of one take follow each other sooner.
_SPAWN = multiprocessing.get_context("spawn")

# (done, total). In a background process this is memory shared with the window.
_progress: MutableSequence[int] = [0, 0]


class Runner(Protocol):
    """Runs `job` in the background, and calls `then(result)` on the window's thread.

    If the job raises, `failed(error)` is called instead. Without `failed`, the error is raised on
    the window's thread, which shows it like any other.

    A Runner has an owner: a screen, an open study or the window. Once the owner has closed,
    neither callback is called (see `while_open`). Closing the window also abandons the jobs.
    """

    def __call__(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None: ...


class NamedRunner(Protocol):
    """A Runner for long work, which takes first the name to show beside the progress bar."""

    def __call__(
        self,
        name: str,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None: ...


def while_open(run: Runner, is_open: Callable[[], bool]) -> Runner:
    """Give `run` an owner. After it closes, results are dropped and errors are simply raised."""

    def run_for_owner(
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        def on_result(result: Result) -> None:
            if is_open():
                then(result)

        def on_error(error: BaseException) -> None:
            if failed is None or not is_open():
                raise error
            failed(error)

        run(job, on_result, on_error)

    return run_for_owner


def ahead(run: Runner) -> Callable[..., None]:
    """A Runner that calls nobody back. If `run` is soon given the same job, it has the result.

    The job must be a `partial` whose result depends on its arguments alone. They are compared with
    `==`, and so signatures by identity. A wrong guess, or a failure, costs only the time.
    """

    def run_ahead(job: Callable[[], object], *callbacks: object) -> None:
        assert isinstance(job, partial)
        run(_JobAhead(job), lambda _: None, lambda _: None)

    return run_ahead


@dataclass(frozen=True)
class _JobAhead(Generic[Result]):
    job: partial[Result]

    def __call__(self) -> Result:
        return self.job()

    def foresaw(self, job: Callable[[], object]) -> bool:
        ours = self.job.func, self.job.args, self.job.keywords
        return isinstance(job, partial) and (job.func, job.args, job.keywords) == ours


def report_progress(done: int, total: int) -> None:
    """Move the progress bar. Pass this as the `progress` of work that a job does."""
    _progress[:] = done, total


def warm_up() -> bool:
    """A job that loads the kernels, so that the first live check is quick. True if it compiled."""
    from sigcap.engine.checks import check
    from sigcap.engine.kernels.jit import has_compiled
    from sigcap.engine.profile import profile_writer
    from sigcap.synthetic import SyntheticSigner

    signatures = SyntheticSigner(seed=0).sign(10)
    with _hidden("scipy.linalg.cython_blas"):  # numba would load 16 MB that no kernel uses.
        check(signatures[0], signatures[5:])
    profile_writer(signatures[:5], signatures[5:])
    gc.collect()
    gc.freeze()  # Otherwise a collection scans numba's many objects and delays a live check.
    return has_compiled()


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    """Make importing a module fail meanwhile, unless it has been imported already."""
    is_hidden = sys.modules.setdefault(module, None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if is_hidden:
            del sys.modules[module]


class BackgroundProcess:
    """Runs jobs in order, in a process that starts with the first and ends with its parent.

    Not a ProcessPoolExecutor, since killing one in mid-job deadlocks before Python 3.11.5.
    """

    def __init__(self, tries: int = 1) -> None:
        """`tries` is how many times a job is started if the process dies while running it."""
        self.progress = cast(MutableSequence[int], _SPAWN.RawArray("q", 2))
        self._tries = tries
        self._queue = ThreadPoolExecutor(1)
        self._child: tuple[BaseProcess, Connection] | None = None
        self._child_lock = threading.Lock()
        self._stopping = False
        self._done_ahead: deque[tuple[_JobAhead[object], object]] = deque(maxlen=_KEPT_RESULTS)

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        return self._queue.submit(self._answer, job)

    def release(self) -> Future[None]:
        """Give the process's memory back once its jobs are done. The next job starts another."""
        return self._queue.submit(self._drop_child)

    def stop(self) -> None:
        """End the process now, whatever it is doing."""
        with self._child_lock:
            self._stopping = True
            if self._child:
                self._child[0].kill()
        self._queue.shutdown(cancel_futures=True)
        self._drop_child()
        self._queue, self._stopping = ThreadPoolExecutor(1), False

    def _answer(self, job: Callable[[], Result]) -> Result:
        for index, (earlier, kept) in enumerate(self._done_ahead):
            if earlier.foresaw(job):
                del self._done_ahead[index]
                return cast(Result, kept)
        result = self._run(job)
        if isinstance(job, _JobAhead):
            self._done_ahead.append((job, result))
        return result

    def _run(self, job: Callable[[], Result]) -> Result:
        if self._child and not self._child[0].is_alive():
            self._drop_child()
        for _ in range(self._tries):
            try:
                connection = self._connection()
                connection.send(job)
                result, error = connection.recv()
            except (EOFError, OSError):
                self._drop_child()
                continue
            if error:
                raise error
            return cast(Result, result)
        raise SigcapError(_CRASH_MESSAGE)

    def _connection(self) -> Connection:
        with self._child_lock:
            if self._stopping:
                raise SigcapError(_CRASH_MESSAGE)
            if self._child:
                return self._child[1]
            ours, theirs = _SPAWN.Pipe()
            process = _SPAWN.Process(target=_serve, args=(theirs, self.progress))
            with theirs:
                process.start()
            atexit.register(process.kill)  # Otherwise Python waits for it at exit.
            self._child = process, ours
        # On Windows, a process that dies before it has taken its end leaves the pipe open for good.
        if ours not in wait([ours, process.sentinel]):
            raise EOFError
        ours.recv()
        return ours

    def _drop_child(self) -> None:
        with self._child_lock:
            if self._child:
                (process, connection), self._child = self._child, None
                process.kill()
                process.join()
                connection.close()
                atexit.unregister(process.kill)


def _serve(connection: Connection, progress: MutableSequence[int]) -> None:
    """The background process's loop: receive a job, and send back (result, error)."""
    global _progress
    _progress = progress
    allow_processes()
    follow_parent()
    with suppress(EOFError, BrokenPipeError):  # The window has gone.
        connection.send("ready")
        while True:
            if not connection.poll(_IDLE_S):
                # Cached signatures that were compared refer to each other, so only a collection
                # frees them. Python would wait for a thousand of them.
                gc.collect()
            connection.send_bytes(_reply_to(connection.recv_bytes()))


def _reply_to(job: bytes) -> bytes:
    """Apart from the pipe, so that a job's own EOFError is not taken for the pipe's."""
    try:
        return pickle.dumps((pickle.loads(job)(), None))
    except Exception as error:
        return pickle.dumps((None, sendable(error)))
