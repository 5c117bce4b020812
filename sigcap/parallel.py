"""Applying a function to every writer of a corpus, on several cores.

Threads serve for work done in kernels, which release the GIL. Large corpora are shared with
worker processes instead, once the program has called `allow_processes`.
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
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from sigcap.errors import SigcapError

_CORES = os.cpu_count() or 1
_PROCESSES = min(_CORES, 4)  # With this one. Each takes some 200 MB.
_MIN_WRITERS_FOR_PROCESSES = 150  # Fewer are done before the processes have started.
_OBJECTS_PER_COLLECTION = 10_000  # Python's own is 700.
# Bounds what waits in memory. It is enough to go on with during one slow item, such as a writer
# with many forgers, or while another process is starting.
_ITEMS_AHEAD = 64
_ITEMS_QUEUED_PER_WORKER = 3
# A thread receives results 64 kB at a time, and for each would wait 5 ms to get the GIL.
_SWITCH_INTERVAL_S = 0.0002

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Called with the number of steps done and their total."""
_Outcome = tuple[Any, list[tuple[int, str]]]  # A result, and the notices given in making it.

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

    It also sets ``OPENBLAS_NUM_THREADS=1``, unless that is set already. This limits NumPy's linear
    algebra to one thread in every process started afterwards, and in this one if NumPy is not yet
    imported.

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
    job: Callable[[Item], Result],
    items: Collection[Item],
    progress: Progress = unreported,
    *,
    eagerly: bool = False,
    meanwhile: Callable[[], None] | None = None,
) -> Iterator[Result]:
    """`job(item)` for each item in order, with other processes' help if there are many.

    One item is a writer's work. `eagerly` shares even a few, and is only for a job that opens no
    study. If other processes help, `meanwhile` is called as they start.
    """
    is_shared = uses_processes(items) or (eagerly and _has_workers())
    # A fork need not import anything again, but is safe only on Linux and with no other thread.
    may_fork = eagerly and sys.platform == "linux" and threading.active_count() == 1
    method = "fork" if may_fork else "spawn"
    results = _in_processes(job, items, method, meanwhile) if is_shared else map(job, items)
    return _with_progress(results, len(items), progress)


def stream_on_threads(
    job: Callable[[Item], Result], items: Collection[Item], progress: Progress = unreported
) -> Iterator[Result]:
    """`job(item)` for each item in order, on a thread for each core. For work in kernels."""
    return _with_progress(_on_threads(job, items), len(items), progress)


def uses_processes(writers: Sized) -> bool:
    """Whether work on this many writers is shared with worker processes."""
    return _has_workers() and len(writers) >= _MIN_WRITERS_FOR_PROCESSES


def collect_garbage_seldom() -> None:
    """For a process with no window: numba brings so many objects that scanning them is slow."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # Or Python takes them apart one by one as it exits.


def follow_parent() -> None:
    """In a worker process: leave Ctrl+C to the parent, and exit when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _has_workers() -> bool:
    return _processes_allowed and _PROCESSES > 1


def _with_progress(results: Iterable[Result], total: int, progress: Progress) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        yield result
        progress(done, total)


def _on_threads(job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    tasks: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(_CORES)
    try:
        for item in items:
            tasks.append(pool.submit(job, item))
            if len(tasks) > _ITEMS_AHEAD:
                yield tasks.popleft().result()
        while tasks:
            yield tasks.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _in_processes(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    method: str,
    meanwhile: Callable[[], None] | None,
) -> Iterator[Result]:
    """The workers begin with the first items. This process, rather than wait, does later ones."""
    from sigcap.log import notices  # Not above, since every command imports this module.

    with _worker_processes(job, method) as submit:
        handed_out = ((item, submit(item)) for item in items)
        tasks = deque(islice(handed_out, _ITEMS_AHEAD))
        if meanwhile:
            meanwhile()
        while tasks:
            _, first = tasks.popleft()
            for index in reversed(range(len(tasks))):
                item, later = tasks[index]
                if not first.done() and later.cancel():  # Fails once a worker has it.
                    tasks[index] = item, _run_here(job, item)
            result, heard = first.result()
            tasks.extend(islice(handed_out, 1))
            for level, message in heard:
                notices.log(level, message)
            yield result


@contextmanager
def _worker_processes(
    job: Callable[[Any], Any], method: str
) -> Iterator[Callable[[Any], Future[_Outcome]]]:
    """Yields a function that queues an item for the workers."""
    count, context = _PROCESSES - 1, multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(count, context, _start_worker, (pickle.dumps(job),))
    # Items wait for a thread, since Python 3.11 mishandles a cancelled task if a worker dies.
    relays = ThreadPoolExecutor(count * _ITEMS_QUEUED_PER_WORKER)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    try:
        pool.submit(os.getpid)  # Any fork happens now, before there are threads.
        yield lambda item: relays.submit(lambda: pool.submit(_run_in_worker, item).result())
    except BrokenProcessPool as error:
        message = "A worker process was stopped, perhaps for lack of memory: try again."
        raise SigcapError(message) from error
    finally:
        relays.shutdown(cancel_futures=True)
        pool.shutdown()
        sys.setswitchinterval(interval)


def _start_worker(job: bytes) -> None:
    global _load_job
    # Unpickling opens the study, so defer it to the first task: only a task's error is reported.
    _load_job = cache(partial(pickle.loads, job))
    follow_parent()
    collect_garbage_seldom()


def _run_in_worker(item: object) -> _Outcome:
    from sigcap.log import held_notices, sendable

    try:
        with held_notices() as heard:
            return _load_job()(item), heard
    except Exception as error:
        raise sendable(error) from None


def _run_here(job: Callable[[Item], Result], item: Item) -> Future[_Outcome]:
    """As if a worker had done it, so that errors and notices come in the order of the items."""
    from sigcap.log import held_notices

    task: Future[_Outcome] = Future()
    try:
        with held_notices() as heard:
            task.set_result((job(item), heard))
    except Exception as error:
        task.set_exception(error)
    return task


def _exit_with_parent() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)
