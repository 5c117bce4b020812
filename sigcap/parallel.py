"""Doing the same work for every writer of a corpus, on several cores."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sigcap.errors import SigcapError

Progress = Callable[[int, int], None]
"""Called with the number of steps done and their total."""


def unreported(done: int, total: int) -> None:
    """The Progress of a job that nobody watches."""


if TYPE_CHECKING:
    from sigcap.corpus import Corpus, Writer

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = os.cpu_count() or 1
_PROCESSES = min(_CORES, 4)  # Each takes some 200 MB.
_FEWEST_WRITERS = 150  # Fewer are done before the processes have started.
_BATCH = 4  # Writers sent to a process at once.
_AHEAD = 3  # Tasks under way for each worker, so that memory stays flat.

_processes_allowed = False
_job: Callable[[], Callable[[Any], Any]]  # In a worker process.


def allow_processes() -> None:
    """Let large corpora be shared out among processes, which the GIL does not hold back.

    Each process imports the main script again, so that must keep its work under
    `if __name__ == "__main__"`. A library cannot know that, and keeps to threads until told.
    """
    global _processes_allowed
    _processes_allowed = True


def follow_parent() -> None:
    """In a worker process: leave Ctrl+C to the parent, and exit when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def map_writers(
    work: Callable[[Writer], Result], corpus: Corpus, progress: Progress = unreported
) -> list[Result]:
    """`work(writer)` for each writer in order, for work done in kernels, which threads can share.

    `work` must pickle and have no side effects, since it may run in other processes.
    """
    if _worth_processes(corpus):
        return list(stream_writers(work, corpus, progress))
    with ThreadPoolExecutor(_CORES) as pool:
        results = _in_order(pool, work, corpus.values(), _CORES)
        return list(_reported(results, len(corpus), progress))


def stream_writers(
    work: Callable[[Writer], Result], corpus: Corpus, progress: Progress = unreported
) -> Iterator[Result]:
    """As `map_writers`, a result at a time, for work that holds the GIL."""
    return stream(partial(_fetching, work, corpus), corpus, progress)


def stream(
    job: Callable[[Item], Result], writers: Collection[Item], progress: Progress = unreported
) -> Iterator[Result]:
    """`job` for whatever stands for each writer, in order, and in other processes if that pays."""
    results = _from_processes(job, [*writers]) if _worth_processes(writers) else map(job, writers)
    return _reported(results, len(writers), progress)


def _worth_processes(writers: Sized) -> bool:
    return _processes_allowed and _PROCESSES > 1 and len(writers) >= _FEWEST_WRITERS


def _fetching(work: Callable[[Writer], Result], corpus: Corpus, writer_id: str) -> Result:
    return work(corpus[writer_id])


def _reported(results: Iterable[Result], total: int, progress: Progress) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        yield result
        progress(done, total)


def _in_order(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(pool.submit(work, item))
        if len(running) > _AHEAD * workers:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _from_processes(job: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
    batches = (items[first : first + _BATCH] for first in range(0, len(items), _BATCH))
    context = multiprocessing.get_context("spawn")
    try:
        with ProcessPoolExecutor(_PROCESSES, context, _serve, (pickle.dumps(job),)) as pool:
            for results in _in_order(pool, _run, batches, _PROCESSES):
                yield from results
    except BrokenProcessPool as error:
        message = "A worker process was stopped, perhaps for lack of memory: try again."
        raise SigcapError(message) from error


def _serve(job: bytes) -> None:
    global _job
    # Loading opens the study. That waits for a task, whose error can reach the user.
    _job = cache(partial(pickle.loads, job))
    follow_parent()


def _run(items: list[Any]) -> list[Any]:
    return list(map(_job(), items))


def _exit_with_parent() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)
