"""What people wait for in the window: launch, the findings after a take, and a verdict. And memory.

A take is timed from the pen event or key that ends it until the screen has been painted. As in
life, the pen hovers until the take ends by itself; but each pause is cut short once the window and
its background process have nothing left to do in it.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import sigcap
from benchmarks.harness import SVC2004, Figure, command_seconds, window
from sigcap.flows.enrolment import EnrolmentPhase
from sigcap.flows.enrolment_folder import read_enrolment
from sigcap.flows.open_study import open_file
from sigcap.flows.visit_state import Phase
from sigcap.signature import Signature
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft, OperatorAnswer
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.enrolment.screen import EnrolmentScreen
from sigcap.ui.enrolment.verification import VerificationScreen
from sigcap.ui.pen.pad import Pad
from sigcap.ui.shell import Shell
from sigcap.ui.visit.screen import VisitScreen
from tests.pens.offscreen import OffscreenPen
from tests.pens.replay import pen_path, play

Takes = tuple[Sequence[Signature], Sequence[Signature]]  # A writer's signatures, and forgeries.

_NFI = SVC2004.with_name("sigcomp2009-nfi")
_CONSENT = Consent(forged=True, training=True, published=True)
_HOVER_STEP_S = 0.05
_SET = 5


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield memory(Path(folder, "day.sigcap"), visits=5)  # First, before the data is loaded.
        with _warm_window() as shell:
            yield from _after_a_take(shell, Path(folder))
        yield from _in_a_large_study(Path(folder))
    yield Figure("`sigcap --help`", f"{command_seconds('--help', repeats=5):.2f} s", target="0.2 s")
    yield from _launches()


def _after_a_take(shell: Shell, folder: Path) -> Iterator[Figure]:
    if _NFI.is_dir():
        writers = _real_writers()
        with _new_study(folder / "nfi.sigcap", sets=["genuine", "forgery"] * 2) as study:
            yield from _visits(shell, study, writers[:6], "NFI")
            yield from _visits(shell, study, writers[:2], "NFI, ended by a key", by_key=True)
        yield from _verdicts(shell, folder, writers[:4])
    for seconds, signers in ((3, 2), (8, 1), (30, 1)):
        with _new_study(folder / f"{seconds}.sigcap") as study:
            yield from _visits(shell, study, _synthetic_writers(seconds, signers), f"{seconds} s")


def _in_a_large_study(folder: Path) -> Iterator[Figure]:
    from benchmarks.study import large_study  # Its imports would add to the memory measured.

    path = Path(shutil.copy(large_study(), folder))
    with _warm_window() as shell, Study.open(path) as study:
        yield from _visits(shell, study, _synthetic_writers(3, 1), "3 s, after 2,000 signers")
    yield from _opening(path)


def _real_writers() -> list[Takes]:
    """The forgeries are spread over the forgers, and so over their paces."""
    writers = [writer for writer in sigcap.load(_NFI).values() if len(writer.forgeries) >= 20]
    return [(writer.genuine[:10], writer.forgeries[::2][:10]) for writer in writers]


def _synthetic_writers(seconds: float, signers: int) -> list[Takes]:
    people = [SyntheticSigner(seed, duration=seconds) for seed in range(signers)]
    return [(each.sign(25), SyntheticSigner(99).forge(each, 0.9, 25)) for each in people]


def _new_study(path: Path, **changes: object) -> Study:
    return Study.create(path, Protocol.load("mcyt").adjusted(**changes), synthetic=True)


# Driving the window


@contextmanager
def _warm_window() -> Iterator[Shell]:
    with window() as shell:
        QTimer(shell, interval=10).start()  # So that `_wait` sees time pass.
        shell.live_worker.warm_up()
        _wait(lambda: not shell.live_worker.busy)
        yield shell


def _wait(done: Callable[[], object]) -> None:
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


class _Hand:
    """Writes on a pad. `ended` is when the last take ended."""

    def __init__(self, shell: Shell, pad: Pad) -> None:
        self._worker, self._pad, self._pen = shell.live_worker, pad, OffscreenPen(pad)
        self.ended = 0.0

    def sign(self, signature: Signature, by_key: bool = False) -> None:
        path, start = pen_path(signature, self._pen.box()), self._pen.seconds + 1
        play(self._pen, path, lambda t: self._go_to(start + t))
        while self._pad.writing:
            QApplication.processEvents()
            self._go_to(self._pen.seconds + _HOVER_STEP_S)
            self.ended = time.perf_counter()
            if by_key:
                self._pad.finish()
            else:
                self._pen.move(*path[-1, 1:3])

    def _go_to(self, seconds: float) -> None:
        """Move the pen's clock on. A job gets no more time than that would really have taken."""
        due = time.perf_counter() + seconds - self._pen.seconds
        if self._worker.busy:
            _wait(lambda: not self._worker.busy or time.perf_counter() > due)
        self._pen.seconds = seconds


def _milliseconds(seconds: Sequence[float]) -> str:
    return "{:.1f} ms, p99 {:.1f} ms".format(*np.percentile(seconds, [50, 99]) * 1000)


# A visit


def _visits(
    shell: Shell, study: Study, writers: list[Takes], name: str, by_key: bool = False
) -> Iterator[Figure]:
    """Each writer's first and last set of signatures, and the last set of forgeries of them."""
    times: dict[str, list[tuple[float, ...]]] = {"signature": [], "forgery": []}
    for genuine, forgeries in writers:
        code = study.signers.enrol(_CONSENT).code
        times["signature"] += _time_set(shell, study, code, genuine[:_SET], by_key)
        _store(study, code, genuine[_SET:-_SET])
        times["signature"] += _time_set(shell, study, code, genuine[-_SET:], by_key)
        study.schedule.end_visit(code)
        for start in range(0, len(forgeries), _SET):
            forger = study.signers.enrol(_CONSENT, forge_only=True).code
            assert study.schedule.assign_owed_sets(forger, 1) == [code]
            if start + _SET < len(forgeries):
                _store(study, forger, forgeries[start : start + _SET], forging=True)
        times["forgery"] += _time_set(shell, study, forger, forgeries[-_SET:], by_key)
    for kind, takes in times.items():
        findings, animal, save = np.transpose(takes)
        yield Figure(
            f"End of a {kind} to findings painted: {name}, {len(takes)} takes",
            f"{_milliseconds(findings)}; less the durable save, {_milliseconds(findings - save)}",
            target="16 ms, p99 33 ms",
        )
        yield Figure("The save alone", _milliseconds(save))
        yield Figure("To the animal painted, with the save", _milliseconds(animal), target="100 ms")


def _store(study: Study, code: str, takes: Sequence[Signature], forging: bool = False) -> None:
    with study.transaction():
        for take in takes:
            if not forging:
                _skip_forgeries(study, code)
            study.takes.save(Draft(study.schedule.advance(code), take))
        if not forging:
            _skip_forgeries(study, code)


def _skip_forgeries(study: Study, code: str) -> None:
    while (step := study.schedule.advance(code)) and step.target:
        study.schedule.skip(step, whole_set=True)


def _time_set(
    shell: Shell, study: Study, code: str, takes: Sequence[Signature], by_key: bool
) -> list[tuple[float, ...]]:
    """For each take, the seconds to its findings, to its animal, and of its save."""
    screen = VisitScreen(shell, study, code, on_over=lambda: None)
    shell.push(screen)
    hand, live, times, saves = _Hand(shell, screen.pad), screen.visit.live, [], []
    painted = []

    def timed_check(findings: object, checked: Callable[[object], None] = live._checked) -> None:
        checked(findings)
        screen.paint_now()
        painted.append(time.perf_counter())

    def timed_save(draft: Draft, save: Callable[[Draft], object] = study.takes.save) -> object:
        start = time.perf_counter()
        saved = save(draft)
        saves.append(time.perf_counter() - start)
        return saved

    study.takes.save, live._checked = timed_save, timed_check
    for take in takes:
        _get_ready(shell, screen)
        if screen.visit.step is None:  # A take was split, and its pieces filled the set.
            break
        hand.sign(take, by_key)
        _wait(lambda: not live.is_busy)
        animal = time.perf_counter()
        findings = painted[-1] if painted[-1:] > [hand.ended] else animal  # A fault has no job.
        times.append((findings - hand.ended, animal - hand.ended, saves[-1]))
    del study.takes.save
    _get_ready(shell, screen)
    shell.pop()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return times


def _get_ready(shell: Shell, screen: VisitScreen) -> None:
    """Do what the operator does between two takes."""
    visit = screen.visit
    _wait(lambda: not shell.live_worker.busy)
    while visit.queries:
        visit.answer(OperatorAnswer.OVERRULED)
    while visit.step and visit.phase is not Phase.SIGNING:
        visit.proceed()
    screen.refresh()
    _wait(lambda: not shell.live_worker.busy)


# An enrolment, and a signature checked against it


def _verdicts(shell: Shell, folder: Path, writers: list[Takes]) -> Iterator[Figure]:
    verdicts, results = [], []
    for genuine, forgeries in writers:
        shell.push(enrolling := EnrolmentScreen(shell))
        hand, flow = _Hand(shell, enrolling.signing.pad), enrolling.flow
        for take in genuine[:_SET]:
            hand.sign(take)
            _wait(lambda flow=flow: flow.phase is not EnrolmentPhase.JUDGING)
        verdicts.append(time.perf_counter() - hand.ended)
        shell.pop()
        if flow.record and flow.record.verdict.outcome != "reject":
            enrolment = read_enrolment(flow.record.save_under(folder))
            for probe in genuine[-1], forgeries[-1]:
                shell.push(verifying := VerificationScreen(shell, enrolment))
                (hand := _Hand(shell, verifying.signing.pad)).sign(probe)
                _wait(lambda flow=verifying.flow: flow.record or flow.fault)
                results.append(time.perf_counter() - hand.ended)
                shell.pop()
    yield Figure("End of an enrolment's fifth take to its verdict: NFI", _milliseconds(verdicts))
    yield Figure("End of a take to its verification's result: NFI", _milliseconds(results))


# Launching, opening and memory


def _launches() -> Iterator[Figure]:
    from tests.pens.x11 import VirtualPen
    from tests.remote import RemoteApp

    with VirtualPen(1280, 720) as pen, tempfile.TemporaryDirectory() as empty:
        for name, extra in (("first launch", {"NUMBA_CACHE_DIR": empty}), ("later", {})):
            times = []
            for _ in range(3):
                start = time.perf_counter()
                with RemoteApp(pen.environ() | extra, "enroll") as app:
                    app.wait_for("shell.windowHandle().isExposed() and screen.signing.isVisible()")
                    times.append(time.perf_counter() - start)
            yield Figure(f"Launch to a pad, {name}", f"{np.median(times):.2f} s", target="1 s")


def _opening(path: Path) -> Iterator[Figure]:
    with window() as shell:
        start = time.perf_counter()
        navigation.show_study(shell, Study.open(path))
        QApplication.processEvents()
        seconds = time.perf_counter() - start
    yield Figure("Open 2,000 signers in the window, painted", f"{seconds:.2f} s", target="1 s")


def memory(path: Path, visits: int) -> Figure:
    """The resident memory of the window and its processes, in MCYT visits one after another."""
    study, people, takes, sizes = _new_study(path), {}, count(), []
    with _warm_window() as shell:
        navigation.show_study(shell, study)
        for seed in range(visits):
            code = study.signers.enrol(_CONSENT).code
            people[code] = SyntheticSigner(seed, duration=1.5)
            last_take, during = _whole_visit(shell, code, people, takes)
            _wait(lambda: not (shell.live_worker.busy or shell.long_worker.busy))
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            sizes.append((last_take + 1, during, _megabytes()))
    open_file(path).close()  # Waits for the last backup, whose folder is about to be deleted.
    shown = [next((size for size in sizes if size[0] >= 1000), sizes[-1]), sizes[-1]]
    sentence = "after {:,} takes, {:.0f} MB in a visit and {:.0f} MB after it"
    return Figure(
        "Memory of the window and its background processes",
        "; ".join(sentence.format(*size) for size in dict.fromkeys(shown)),
        target="400 MB",
    )


def _whole_visit(
    shell: Shell, code: str, people: dict[str, SyntheticSigner], takes: Iterator[int]
) -> tuple[int, float]:
    """The number of the visit's last take, and the megabytes in use at that moment."""
    shell.screens[-1].visits.start_visit(code)
    screen, signer = shell.screens[-1], people[code]
    visit, pen = screen.visit, OffscreenPen(screen.pad)
    while _get_ready(shell, screen) or visit.step:
        take, target = next(takes), visit.step.target
        made = signer.imitation(people[target], 0.7, take) if target else signer.gesture(take)
        pen.sign(made.signature())
    during = _megabytes()
    visit.end()
    shell.pop()
    return take, during


def _megabytes() -> float:
    """The sum of the resident sets, in which a library that two processes share counts twice."""
    own = psutil.Process(os.getpid())
    return sum(process.memory_info().rss for process in (own, *own.children())) / 1e6
