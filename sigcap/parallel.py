"""Applying a function to every writer of a corpus, on several cores.

Threads serve for work done in kernels, which release the GIL. Large corpora go to worker
processes instead, once the program has called `allow_processes`.
"""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache, partial
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from sigcap.errors import SigcapError

_CORES = os.cpu_count() or 1
_PROCESSES = min(_CORES, 4)  # Each takes some 200 MB.
_MIN_WRITERS_FOR_PROCESSES = 150  # Fewer are done before the processes have started.
_WRITERS_PER_BATCH = 4
_OBJECTS_PER_COLLECTION = 10_000  # Python's own is 700.
_TASKS_AHEAD_PER_WORKER = 3  # Bounds the results that wait in memory.
# A thread receives results 64 kB at a time, and for each would wait 5 ms to get the GIL.
_SWITCH_INTERVAL_S = 0.0002

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Called with the number of steps done and their total."""

_processes_allowed = False
_load_job: Callable[[], Callable[[Any], Any]]  # Set only in a worker process.


def unreported(done: int, total: int) -> None:
    """The default Progress, which does nothing."""


def allow_processes() -> None:
    """Let sigcap share corpora of 150 writers or more among up to four processes.

    Without this call it uses only threads, which the GIL slows. Each process imports the main
    script again, so call this only from a script that keeps its work under
    ``if __name__ == "__main__"``. The command and the window call it themselves. Results are the
    same either way.

    Examples
    --------
    >>> from sigcap.parallel import allow_processes
    >>> if __name__ == "__main__":
    ...     allow_processes()
    """
    global _processes_allowed
    _processes_allowed = True
    # Each process's idle BLAS threads would spin on the others' cores. Workers inherit this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def stream(
    job: Callable[[Item], Result], items: Collection[Item], progress: Progress = unreported
) -> Iterator[Result]:
    """`job(item)` for each item in order, in processes if there are many. One item a writer."""
    results = _from_processes(job, list(items)) if uses_processes(items) else map(job, items)
    return _with_progress(results, len(items), progress)


def stream_on_threads(
    job: Callable[[Item], Result], items: Collection[Item], progress: Progress = unreported
) -> Iterator[Result]:
    """`job(item)` for each item in order, on a thread for each core. For work in kernels."""
    with ThreadPoolExecutor(_CORES) as pool:
        yield from _with_progress(_in_order(pool, job, items, _CORES), len(items), progress)


def stream_with_help(
    job: Callable[[Item], Result],
    items: Collection[Item],
    progress: Progress = unreported,
    meanwhile: Callable[[], None] | None = None,
) -> Iterator[Result]:
    """As `stream`, for a few seconds' work that needs no kernel and opens no study.

    This process does whatever the workers have not begun, so it never waits for them to start.
    First it calls `meanwhile`, unless there are no workers.
    """
    has_workers = _processes_allowed and _PROCESSES > 1
    results = _with_help(job, list(items), meanwhile) if has_workers else map(job, items)
    return _with_progress(results, len(items), progress)


def uses_processes(writers: Sized) -> bool:
    """Whether work on this many writers goes to worker processes."""
    return _processes_allowed and _PROCESSES > 1 and len(writers) >= _MIN_WRITERS_FOR_PROCESSES


def collect_garbage_seldom() -> None:
    """For a process with no window: numba brings so many objects that scanning them is slow."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # Or Python takes them apart one by one as it exits.


def follow_parent() -> None:
    """In a worker process: leave Ctrl+C to the parent, and exit when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _with_progress(results: Iterable[Result], total: int, progress: Progress) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        yield result
        progress(done, total)


def _in_order(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(pool.submit(work, item))
        if len(running) > _TASKS_AHEAD_PER_WORKER * workers:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _from_processes(job: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
    batches = (
        items[first : first + _WRITERS_PER_BATCH]
        for first in range(0, len(items), _WRITERS_PER_BATCH)
    )
    with _worker_processes(job, _PROCESSES, "spawn") as pool:
        for batch in _in_order(pool, _run_batch, batches, _PROCESSES):
            yield from _received(*batch)


def _with_help(
    job: Callable[[Item], Result], items: list[Item], meanwhile: Callable[[], None] | None
) -> Iterator[Result]:
    # A fork need not import anything again, but is safe only on Linux and with no other thread.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    with _worker_processes(job, _PROCESSES - 1, "fork" if may_fork else "spawn") as pool:
        tasks = {index: pool.submit(_run_batch, [item]) for index, item in enumerate(items)}
        if meanwhile:
            meanwhile()
        taken_back = (i for i in range(len(items)) if i in tasks and tasks[i].cancel())
        own = {}
        for index in range(len(items)):
            while not tasks[index].done() and (later := next(taken_back, None)) is not None:
                own[later] = job(items[later])
            task = tasks.pop(index)
            yield own.pop(index) if index in own else _received(*task.result())[0]


@contextmanager
def _worker_processes(job: Callable[[Any], Any], count: int, method: str) -> Iterator[Executor]:
    context = multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(count, context, _start_worker, (pickle.dumps(job),))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    try:
        yield pool
    except BrokenProcessPool as error:
        message = "A worker process was stopped, perhaps for lack of memory: try again."
        raise SigcapError(message) from error
    finally:
        pool.shutdown(cancel_futures=True)
        sys.setswitchinterval(interval)


def _received(results: list[Any], heard: list[tuple[int, str]]) -> list[Any]:
    """A batch's results, once its notices are passed on."""
    from sigcap.log import notices  # Not above, since every command imports this module.

    for level, message in heard:
        notices.log(level, message)
    return results


def _start_worker(job: bytes) -> None:
    global _load_job
    # Unpickling opens the study, so defer it to the first task: only a task's error is reported.
    _load_job = cache(partial(pickle.loads, job))
    follow_parent()
    collect_garbage_seldom()


def _run_batch(items: list[Any]) -> tuple[list[Any], list[tuple[int, str]]]:
    """The results, and the notices for the parent to pass on."""
    from sigcap.log import held_notices, sendable

    try:
        with held_notices() as heard:
            return list(map(_load_job(), items)), heard
    except Exception as error:
        raise sendable(error) from None


def _exit_with_parent() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)
