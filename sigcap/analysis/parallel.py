"""Doing the same work for every writer of a corpus, on all cores."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from sigcap.corpus import Corpus, Writer
from sigcap.progress import Progress, unreported

Result = TypeVar("Result")


def map_writers(
    work: Callable[[Writer], Result], corpus: Corpus, progress: Progress = unreported
) -> list[Result]:
    """`work(writer)` for each writer, in the corpus's order.

    Threads suffice because the kernels release the GIL. Writers are fetched in the calling
    thread, which owns a study's connection, and only a few ahead, so memory stays flat.
    """
    cores = os.cpu_count() or 1
    results: list[Result] = []
    running: deque[Future[Result]] = deque()

    def collect() -> None:
        results.append(running.popleft().result())
        progress(len(results), len(corpus))

    with ThreadPoolExecutor(cores) as pool:
        for writer in corpus.values():
            running.append(pool.submit(work, writer))
            if len(running) > 2 * cores:
                collect()
        while running:
            collect()
    return results
