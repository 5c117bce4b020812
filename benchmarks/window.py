"""What an operator waits for in the window: launch, the verdict after a take, and a long day."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.harness import Figure, command_seconds, window
from benchmarks.study import large_study
from sigcap.flows.jobs import warm_up
from sigcap.flows.visit import Phase
from sigcap.signature import Signature
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft, OperatorAnswer, Role, TakeRecord
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.shell import Shell
from sigcap.ui.visit.screen import VisitScreen
from tests.pens.offscreen import OffscreenPen
from tests.pens.x11 import VirtualPen
from tests.remote import RemoteApp
from tests.study.collecting import ALL

_SIGNERS = 20
_PEN_UP_MS = 250
_IDLE_MS = 20_000  # By then the process for long work has ended.


def run() -> Iterator[Figure]:
    yield Figure("`sigcap --help`", f"{command_seconds('--help', repeats=7):.2f} s", target="0.2 s")
    yield from _launches()
    with tempfile.TemporaryDirectory() as folder:
        yield _long_day(Path(folder, "day.sigcap"))
        for seconds in (1.5, 3, 8, 30):
            path = Path(folder, f"{seconds}.sigcap")
            yield from _verdicts(path, seconds, f"{seconds:g} s signatures")
        large = Path(shutil.copy(large_study(), folder))
        yield from _verdicts(large, 3, "3 s signatures, 2,000 signers")
        yield from _opening(large)


def _launches() -> Iterator[Figure]:
    with VirtualPen(1280, 720) as pen, tempfile.TemporaryDirectory() as empty:
        for name, extra in (("first launch", {"NUMBA_CACHE_DIR": empty}), ("later", {})):
            times = []
            for _ in range(5):
                start = time.perf_counter()
                with RemoteApp(pen.environ() | extra, "enroll") as app:
                    app.wait_for("shell.windowHandle().isExposed() and screen.signing.isVisible()")
                    times.append(time.perf_counter() - start)
            yield Figure(f"Launch to a pad, {name}", f"{np.median(times):.2f} s", target="1 s")


def _wait(done: Callable[[], object]) -> None:
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


@contextmanager
def _study_window(study: Study) -> Iterator[Shell]:
    with window() as shell:
        shell.live_worker.run(warm_up, lambda _: None)
        navigation.show_study(shell, study)
        _wait(lambda: not (shell.live_worker.busy or shell.long_worker.busy))
        yield shell


def _visit(shell: Shell, code: str) -> VisitScreen:
    shell.screens[-1].visits.start_visit(code)
    _wait(lambda: not shell.live_worker.busy)
    return shell.screens[-1]


def _verdicts(path: Path, seconds: float, name: str) -> Iterator[Figure]:
    """Signatures 21 to 25 with 25 forgeries stored, and forgeries 21 to 25 with 25 signatures."""
    if not path.exists():
        Study.create(path, Protocol.load("mcyt"), synthetic=True).close()
    study, times = Study.open(path), {Role.GENUINE: [], Role.FORGERY: []}
    with _study_window(study) as shell:
        for seed in range(_SIGNERS if seconds < 10 else _SIGNERS // 5):  # Long ones are slow.
            make = partial(_next_signature, SyntheticSigner(seed, duration=seconds), count())
            for last_set in _fill(study, make):
                for take in last_set:
                    study.takes.redo(take.id, "benchmark")
                screen = VisitScreen(shell, study, take.signer, on_over=lambda: None)
                shell.push(screen)
                screen.visit.proceed()
                _wait(lambda: not shell.live_worker.busy)
                times[take.role] += [_time_take(shell, screen, make(take.role)) for _ in last_set]
                shell.pop()
                _wait(lambda: not shell.long_worker.busy)
    for role, takes in times.items():
        findings, animal, saved = np.transpose(takes) * 1000
        yield Figure(
            f"End of a {role} take to findings painted, {name}",
            f"{_median_and_p99(findings)}; the durable save adds {np.median(saved):.1f} ms",
            target="16 ms, p99 33 ms",
        )
        yield Figure("The same, to its animal painted", _median_and_p99(animal), target="100 ms")


def _median_and_p99(milliseconds: np.ndarray) -> str:
    return f"{np.median(milliseconds):.1f} ms, p99 {np.percentile(milliseconds, 99):.1f} ms"


def _next_signature(signer: SyntheticSigner, takes: Iterator[int], role: Role) -> Signature:
    if role is Role.GENUINE:
        return signer.gesture(next(takes)).signature()
    return SyntheticSigner(99).imitation(signer, 0.7, next(takes)).signature()


def _fill(study: Study, make: Callable[[Role], Signature]) -> list[list[TakeRecord]]:
    """Add a signer with 25 + 25 takes, and give the last set of each kind."""
    takes = {Role.GENUINE: [], Role.FORGERY: []}
    with study.transaction():
        for forge_only in (False, *[True] * 5):
            code = study.signers.enrol(ALL, forge_only=forge_only).code
            for _ in range(5 if forge_only else 25):
                while (step := study.schedule.advance(code)).target and not forge_only:
                    study.schedule.skip(step, whole_set=True)
                takes[step.role].append(study.takes.save(Draft(step, make(step.role))))
    return [of_role[-5:] for of_role in takes.values()]


def _time_take(shell: Shell, screen: VisitScreen, signature: Signature) -> tuple[float, ...]:
    """The seconds to its findings and to its animal, both less the save; and those of the save."""
    live, takes, saves = screen.visit.live, screen.visit.study.takes, []

    def timed_save(draft: Draft, save: Callable[[Draft], object] = takes.save) -> object:
        start = time.perf_counter()
        saved = save(draft)
        saves.append(time.perf_counter() - start)
        return saved

    screen.refresh()
    OffscreenPen(screen.pad).write(signature)
    QTest.qWait(_PEN_UP_MS)
    with (
        mock.patch.object(takes, "save", timed_save),
        mock.patch.object(live, "_checked", wraps=live._checked) as checked,
    ):
        start = time.perf_counter()
        screen.pad.finish()
        _wait(lambda: checked.called)
        findings = time.perf_counter() - start
        _wait(lambda: not live.is_busy)
        animal = time.perf_counter() - start
    _wait(lambda: not shell.live_worker.busy)  # The search for pieces follows the verdict.
    return findings - saves[0], animal - saves[0], saves[0]


def _opening(path: Path) -> Iterator[Figure]:
    with window() as shell:
        start = time.perf_counter()
        navigation.show_study(shell, Study.open(path))
        QApplication.processEvents()
        seconds = time.perf_counter() - start
    yield Figure("Open 2,000 signers in the window, painted", f"{seconds:.2f} s", target="1 s")


def _long_day(path: Path, signers: int = 104) -> Figure:
    """Whole MCYT visits, one after another, with the memory of the window and its engine."""
    study = Study.create(path, Protocol.load("mcyt"), synthetic=True)
    people, takes, sizes = {}, count(), {}
    with _study_window(study) as shell:
        for seed in range(signers):
            code = study.signers.enrol(ALL).code
            people[code] = signer = SyntheticSigner(seed, duration=1.5)
            screen = _visit(shell, code)
            visit, pen = screen.visit, OffscreenPen(screen.pad)
            while visit.step:
                while visit.phase is not Phase.SIGNING:
                    visit.proceed()
                take, target = next(takes), visit.step.target
                made = (
                    signer.imitation(people[target], 0.7, take) if target else signer.gesture(take)
                )
                pen.sign(made.signature())
                _wait(lambda: not shell.live_worker.busy)
                while visit.queries:
                    visit.answer(OperatorAnswer.OVERRULED)
            visit.end()
            shell.pop()
            _wait(lambda: not (shell.live_worker.busy or shell.long_worker.busy))
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            sizes[take + 1] = _megabytes()
        QTest.qWait(_IDLE_MS)
        idle = _megabytes()
    early, last = min(done for done in sizes if done >= 1000), max(sizes)
    return Figure(
        "Memory of the window and its background processes",
        f"{sizes[early]:.0f} MB after {early:,} takes, {sizes[last]:.0f} MB after {last:,}; "
        f"{idle:.0f} MB without long work",
        target="flat; 400 MB without long work",
    )


def _megabytes() -> float:
    own = psutil.Process(os.getpid())
    return sum(process.memory_info().rss for process in (own, *own.children())) / 1e6
