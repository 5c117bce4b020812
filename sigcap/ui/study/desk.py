"""An open study as its screens share it: visits, backups, and lending it out for long work."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from sigcap.flows.jobs import Result, while_open
from sigcap.flows.live_checks import LiveChecks
from sigcap.flows.open_study import with_study
from sigcap.flows.profiles import MeasuredProfile, measuring_job, store_profiles
from sigcap.study.records import TakeRecord
from sigcap.study.signers import Consent, Details, Participation
from sigcap.study.storage.backups import back_up
from sigcap.study.study import Study
from sigcap.ui.shell import Shell
from sigcap.ui.study.consent import ConsentScreen
from sigcap.ui.visit.screen import VisitScreen


class Desk(QObject):
    changed = Signal()
    visit_over = Signal()
    _backed_up = Signal(object)

    def __init__(self, shell: Shell, study: Study) -> None:
        super().__init__()
        self.shell, self.study = shell, study
        self.is_lent = False
        self._is_open = True
        self._copier = ThreadPoolExecutor(1)
        self._backup: Future[Path] | None = None
        self._backed_up.connect(self._check_backup)
        self._measuring_waits = False
        shell.jobs.busy_changed.connect(
            self._measure_if_waiting, Qt.ConnectionType.QueuedConnection
        )
        if code := study.overview.interrupted():
            self._finish_checks(code)

    def welcome(self, *, forge_only: bool = False) -> None:
        """Someone new: their consent, then their visit."""

        def enrol(consent: Consent, details: Details) -> None:
            signer = self.study.signers.enrol(consent, details, forge_only=forge_only)
            self.shell.pop(then=self._visit_screen(signer.code))

        self.shell.push(ConsentScreen(self.shell, self.study, enrol, forge_only=forge_only))

    def start_visit(self, code: str, early: bool = False) -> None:
        if self.study.signers.get(code).consent:
            self.shell.push(self._visit_screen(code, early))
        else:
            self.ask_consent(code, partial(self.start_visit, code, early))

    def ask_consent(self, code: str, then: Callable[[], None] | None = None) -> None:
        def record(consent: Consent, details: Details) -> None:
            with self.study.transaction():
                self.study.signers.set_consent(code, consent)
                self.study.signers.set_details(code, details)
            self.shell.pop()
            if then:
                then()

        signer = self.study.signers.get(code)
        forge_only = signer.part is Participation.FORGER
        self.shell.push(
            ConsentScreen(self.shell, self.study, record, signer=signer, forge_only=forge_only)
        )

    def measure(self) -> None:
        """Bring the stored profiles up to date, in the background."""
        self._measuring_waits = self.shell.jobs.busy  # That work may make them itself.
        if self._is_at_hand and not self._measuring_waits and (job := measuring_job(self.study)):
            self.shell.run_job("Measuring signers", job, self.keep)

    def keep(self, measured: dict[str, MeasuredProfile]) -> None:
        if self._is_at_hand:
            store_profiles(self.study, measured)
            self.changed.emit()

    def lend(
        self, name: str, work: Callable[[Study], Result], then: Callable[[Result], object]
    ) -> None:
        """Have the background process change the study. Only one program at a time may."""
        path, passphrase = self.study.path, self.study.passphrase

        def take_back(outcome: Callable[[], object]) -> None:
            self.is_lent = False
            self.study = Study.open(path, passphrase)
            self.changed.emit()
            outcome()

        self._put_away()
        self.is_lent = True
        self.changed.emit()
        self.shell.run_job(
            name,
            partial(with_study, path, passphrase, work),
            lambda result: take_back(partial(then, result)),
            lambda error: take_back(partial(_raise, error)),
        )

    def close(self) -> None:
        self._is_open = False
        self._put_away()
        self._copier.shutdown()

    @property
    def _is_at_hand(self) -> bool:
        return self._is_open and not self.is_lent

    def _measure_if_waiting(self) -> None:
        if self._measuring_waits and not any(each.full_screen for each in self.shell.screens):
            self.measure()

    def _finish_checks(self, code: str) -> None:
        """The window was closed or killed during this person's visit. They may never be back."""
        study = self.study

        run = while_open(self.shell.engine.run, lambda: self._is_at_hand and self.study is study)

        def assessed(flagged: list[TakeRecord]) -> None:
            if flagged:
                self.changed.emit()

        LiveChecks(study, code, run, assessed).check_again()

    def _visit_screen(self, code: str, early: bool = False) -> VisitScreen:
        return VisitScreen(self.shell, self.study, code, self._after_visit, early)

    def _after_visit(self) -> None:
        self.visit_over.emit()
        self._backup = self._copier.submit(back_up, self.study)
        self._backup.add_done_callback(self._backed_up.emit)

    def _check_backup(self, backup: Future[Path]) -> None:
        if error := backup.exception():
            self.shell.notify(f"The study is saved, but its backup failed. {error}", "warn")

    def _put_away(self) -> None:
        if self._backup:
            wait([self._backup])
        self.study.close()


def _raise(error: BaseException) -> None:
    raise error
