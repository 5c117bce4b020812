"""What every benchmark shares: a result row, timers, and the data to run on."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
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
_AVX2_FEATURES = "+avx,+avx2,+bmi,+bmi2,+cmov,+cx16,+f16c,+fma,+lzcnt,+popcnt,+sse4.2,+64bit"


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


def with_avx2(timings: Callable[[], list[float]]) -> list[float]:
    """A module's `timings` in a process whose kernels are compiled for AVX2, or NaNs without it."""
    from llvmlite.binding import get_host_cpu_features

    if not get_host_cpu_features().get("avx2"):
        return [float("nan") for _ in timings()]
    module, name = timings.__module__, timings.__name__
    code = f"import json, {module}; print(json.dumps({module}.{name}()))"
    with tempfile.TemporaryDirectory() as cache:
        settings = {"CPU_NAME": "haswell", "CPU_FEATURES": _AVX2_FEATURES, "CACHE_DIR": cache}
        environ = os.environ | {f"NUMBA_{name}": value for name, value in settings.items()}
        return json.loads(subprocess.check_output([sys.executable, "-c", code], env=environ))


def speed_ups(theirs: float, ours: float, avx2: float) -> str:
    native, other = (f"{each * 1e3:.2f} ms ({theirs / each:.0f}x)" for each in (ours, avx2))
    return f"{native}; for AVX2, {other}"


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
