"""The review screen and the report, on SVC2004 and on large studies."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from statistics import median
from unittest import mock

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from benchmarks.harness import SVC2004, Figure, median_seconds
from benchmarks.study import large_study
from sigcap.study.study import Study
from sigcap.ui.review.approving import PassScreen
from sigcap.ui.review.screen import ReviewScreen
from sigcap.ui.shell import Shell
from sigcap.ui.theme import apply_theme
from sigcap.ui.widgets.double_press import is_double_press


def _time_until(done: Callable[[], object], start: float) -> str:
    QApplication.processEvents()
    while not done():
        time.sleep(0.005)
        QApplication.processEvents()
    return f"{time.perf_counter() - start:.2f} s"


def _measure_screen(source: Study | Path, name: str) -> Iterator[Figure]:
    shell = Shell()
    shell.show()
    start = time.perf_counter()
    shell.push(screen := ReviewScreen(shell, source))
    listed = _time_until(lambda: screen.signers.rows, start)
    measured = _time_until(lambda: not screen.review.working, start)
    yield Figure(f"Review: first opening, {name}", f"listed in {listed}, labelled in {measured}")

    sections, texts = cycle(range(7)), cycle(("sheep", ""))
    rows = cycle(range(0, len(screen.signers.rows), len(screen.signers.rows) // 20))
    actions: dict[str, Callable[[], object]] = {
        "sort": lambda: screen.signers.sortByColumn(next(sections), Qt.SortOrder.DescendingOrder),
        "filter": lambda: screen.search.setText(next(texts)),
        "choose a signer": lambda: screen.signers.selectRow(next(rows)),
    }
    if isinstance(source, Study):
        actions["list again, as after excluding a take"] = screen.review.refresh
    for work, action in actions.items():
        seconds = median_seconds(lambda act=action: (act(), QApplication.processEvents()), 15)
        yield Figure(f"Review: {work} and paint, {name}", f"{seconds * 1000:.0f} ms")
    shell.close()


def _measure_pass(study: Study, name: str) -> Figure:
    shell = Shell()
    shell.resize(1280, 720)  # So that all of a signer's takes show, and one key approves them.
    shell.show()
    start = time.perf_counter()
    shell.push(screen := PassScreen(shell, study))
    opened, steps = _time_until(lambda: True, start), []
    for _ in range(15):
        screen.flow.prefetch()  # As it does while the reviewer looks.
        while is_double_press():
            time.sleep(0.02)
        start = time.perf_counter()
        screen.approve_button.click()
        QApplication.processEvents()
        steps.append(time.perf_counter() - start)
    shell.close()
    measured = f"opens in {opened}; {median(steps) * 1000:.0f} ms to approve and paint the next"
    return Figure(f"Reviewer's pass, {name}", measured)


def _measure_report(source: Path, name: str, folder: Path) -> Figure:
    out = folder / "report.html"
    command = [sys.executable, "-m", "sigcap", "report", source, "--out", out, "--force"]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)  # Once: a large one takes minutes.
    seconds = time.perf_counter() - start
    return Figure(f"sigcap report, {name}", f"{seconds:.1f} s, {out.stat().st_size / 1e6:.1f} MB")


def run(sizes: tuple[int, ...] = (200, 2000)) -> Iterator[Figure]:
    app = QApplication.instance() or QApplication(["sigcap", "-platform", "offscreen"])
    app.setStyle("Fusion")
    apply_theme("light")
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, SIGCAP_HOME=home):
        if SVC2004.is_dir():
            yield _measure_report(SVC2004, "SVC2004 Task 2", Path(home))
            yield from _measure_screen(SVC2004, "SVC2004 Task 2")
        for signers in sizes:
            name, path = f"{signers:,} signers", Path(shutil.copy(large_study(signers), home))
            yield _measure_report(path, name, Path(home))
            with Study.open(path) as study:
                yield from _measure_screen(study, name)
                yield _measure_pass(study, name)


if __name__ == "__main__":
    for figure in run(tuple(map(int, sys.argv[1:]))):
        print(f"{figure.work}: {figure.measured}")
