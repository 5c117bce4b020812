"""What every benchmark shares: a result row, timers, and the data to run on."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sigcap.ui.shell import Shell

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
    command = _sigcap(*arguments)
    return median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def command_cost(*arguments: object) -> str:
    """One run of `sigcap`: wall time, and the CPU time and peak memory of all its processes."""
    import psutil

    peak, start, before = 0, time.perf_counter(), os.times()
    with psutil.Popen(_sigcap(*arguments), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):  # One of them has just ended.
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    seconds, after = time.perf_counter() - start, os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return f"{seconds:.1f} s ({cpu:.1f} s of CPU), {peak / 1e6:.0f} MB"


def _sigcap(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "sigcap", *map(str, arguments)]


@contextmanager
def window() -> Iterator["Shell"]:
    """The app's window at its start screen, painted offscreen at 1280 x 720."""
    from PySide6.QtWidgets import QApplication

    from sigcap.ui.shell import Shell
    from sigcap.ui.start import StartScreen
    from sigcap.ui.theme import apply_theme

    if not QApplication.instance():
        screen = Path(__file__).parents[1] / "tests" / "screen.json"
        QApplication(["sigcap", "-style", "Fusion", "-platform", f"offscreen:configfile={screen}"])
        apply_theme("light")
    shell = Shell()
    shell.settings.set("muted", True)
    shell.push(StartScreen(shell))
    shell.show()
    try:
        yield shell
    finally:
        shell.close()
