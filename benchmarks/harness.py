"""What every benchmark shares: a result row, timers, and the data to run on."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_DATA = os.environ.get("SIGCAP_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")
SVC2004 = Path(_DATA) / "svc2004-task2"


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    peer: str = ""
    target: str = ""


def median_seconds(job: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time of `job`, after one run that warms caches and compiles kernels."""
    job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command_seconds(*arguments: object, repeats: int = 3) -> float:
    """The median wall time of a whole `sigcap` process."""
    command = [sys.executable, "-m", "sigcap", *map(str, arguments)]
    return median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)
