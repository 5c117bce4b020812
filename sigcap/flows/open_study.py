"""The study that is open in the window: every change that its screens make, and their rules.

Only one process at a time may write to a study. To export, import or withdraw, `OpenStudy`
closes the file, has a background job open it, and opens it again afterwards.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import chain, count
from operator import attrgetter
from pathlib import Path
from typing import Protocol as Interface

from sigcap.errors import SigcapError
from sigcap.exchange import exporting
from sigcap.exchange.importing import import_into
from sigcap.exchange.loading import Stated
from sigcap.files import (
    FOLDER_MODE,
    STUDY_SUFFIX,
    require_new_folder,
    require_portable_name,
)
from sigcap.flows import profiles
from sigcap.flows.jobs import NamedRunner, Result, Runner, report_progress, while_open
from sigcap.flows.live_checks import LiveChecks
from sigcap.log import explain
from sigcap.study import withdrawal
from sigcap.study.codes import bare_code
from sigcap.study.errors import PassphraseError
from sigcap.study.overview import SignerProgress, VisitRecord
from sigcap.study.protocol import Protocol
from sigcap.study.reassigning import reassign_visit
from sigcap.study.records import TakeRecord
from sigcap.study.repair import Repair, repair
from sigcap.study.signers import Participation, Signer
from sigcap.study.study import Study, needs_upgrade

_closing: dict[Path, Future[None]] = {}  # The studies that were left during a backup.

_LARGE_STUDY_BYTES = 10_000_000
_FEW_PROFILES = 12  # As many as a visit changes, and made in well under a second.


class WindowServices(Interface):
    """What an open study needs of the main window."""

    @property
    def run(self) -> Runner: ...

    @property
    def run_job(self) -> NamedRunner: ...

    @property
    def is_busy(self) -> bool:
        """Whether long work is under way."""

    @property
    def is_signing(self) -> bool:
        """Whether someone is at the tablet."""

    def warn(self, text: str) -> None:
        """Show a warning. This may be called from any thread."""

    def call_soon(self, callback: Callable[[], object]) -> None:
        """From any thread, have `callback` called on the window's."""


class OpenStudy:
    """Owns `study` until `close`, and calls `changed` when it should be drawn again.

    Unless `has_file`, `study` is closed: a job holds it, or it could not be opened again after one,
    for the reason in `problem`. It is then replaced, so do not keep it.
    """

    def __init__(self, study: Study, window: WindowServices, changed: Callable[[], None]) -> None:
        self.study = study
        self._passphrase = study.passphrase
        self._new_passphrase: str | None = None  # Of a change, which may or may not have succeeded.
        self.held_by_job = False
        self.problem = ""
        self._window, self._changed = window, changed
        self._is_open = True
        self._measuring_postponed = self._is_measuring_visit = False
        self._backup_thread = ThreadPoolExecutor(1)
        self._latest_backup: Future[None] | None = None
        if code := study.overview.interrupted_signer():
            self._finish_checks(code)

    def close(self) -> None:
        """A backup that is under way goes on, and the file closes after it."""
        self._is_open = False
        if self._latest_backup and not self._latest_backup.done():
            _closing[self.study.path] = self._backup_thread.submit(self.study.close)
        else:
            self.study.close()
        self._backup_thread.shutdown(wait=False)

    @property
    def has_file(self) -> bool:
        return self._is_open and not (self.held_by_job or self.problem)

    def reopen(self) -> None:
        """Open the file after a job. While there is a `problem`, call this now and then."""
        try:
            self.study, self.problem = self._open_again(), ""
            self._passphrase, self._new_passphrase = self.study.passphrase, None
        except (SigcapError, OSError) as error:
            self.problem = f"{explain(error)} The study comes back as soon as it can be opened."
        self.held_by_job = False
        self._changed()

    # People and their visits

    @property
    def accepts_signers(self) -> bool:
        return not self.study.is_closed

    def needs_forgers(self, everyone: Sequence[SignerProgress]) -> bool:
        """Whether someone who only forges would have anything to do."""
        return self.accepts_signers and any(person.forgers_owed for person in everyone)

    def needs_consent(self, code: str) -> bool:
        """Whether the consent form must come before this person's visit."""
        return bool(self.study.signers.still_to_ask(self.study.signers.get(code)))

    def code_finder(self, typed: str) -> Callable[[str], bool]:
        """Says whether a code is, or holds, what was typed. Case and dashes do not matter."""
        try:
            whole = self.study.signers.get(typed).code
        except SigcapError:
            return lambda code: bare_code(typed) in bare_code(code)
        return lambda code: code == whole

    def names_someone(self, text: str) -> bool:
        """Whether `text` holds a person's code, which nobody else who signs may see."""
        return bool(text) and any(
            signer.code in text and signer.participation is not Participation.IMPORTED
            for signer in self.study.signers.all()
        )

    def visit_ended(self) -> None:
        self._back_up()
        self._measure_visit()

    def reassignable_visits(self, signer: Signer) -> list[VisitRecord]:
        """Their visits with takes, latest first. It is an error if there is none."""
        visits = [visit for visit in self.study.overview.visits(signer) if visit.takes]
        if not visits:
            raise SigcapError(f"{signer.code} has no visit with takes.")
        return visits[::-1]

    def reassign(self, visit_id: str, right_code: str) -> None:
        reassign_visit(self.study, visit_id, right_code)
        self._changed()
        self.measure_profiles()

    # Settings

    def set_station(self, prefix: str) -> None:
        self.study.station = prefix

    def set_backup_folder(self, folder: str) -> None:
        """A backup is made at once, so that a folder that cannot hold one is found out now."""
        self.study.backups.set_folder(typed_folder(folder))
        self._back_up()

    def close_collection(self) -> None:
        self.study.close_collection()
        self._changed()

    def reopen_collection(self) -> None:
        self.study.reopen_collection()
        self._changed()

    # Profiles

    def measure_profiles(self) -> None:
        """Have the missing profiles made. This waits for other long work, which may make them."""
        self._measuring_postponed = self._window.is_busy or self._is_measuring_visit
        if self._measuring_postponed or not self.has_file:
            return
        if job := profiles.measuring_job(self.study):
            self._window.run_job(profiles.MEASURING, job, self.store_profiles)

    def resume_measuring(self) -> None:
        """Call this when long work ends. Measuring does not start while someone is signing."""
        if self._measuring_postponed and not self._window.is_signing:
            self.measure_profiles()

    def store_profiles(self, measured: Mapping[str, profiles.MeasuredProfile]) -> None:
        """Profiles that arrive while the file is closed are dropped, and made again later."""
        if self.has_file:
            profiles.store_profiles(self.study, measured)
            self._changed()

    def _measure_visit(self) -> None:
        """The live process can make a few profiles. Starting the other would take 200 MB more."""

        def done(measured: Mapping[str, profiles.MeasuredProfile]) -> None:
            self._is_measuring_visit = False
            self.store_profiles(measured)
            self.resume_measuring()

        if job := profiles.measuring_job(self.study, _FEW_PROFILES):
            self._is_measuring_visit = True
            self._window.run(job, done, lambda _: done({}))  # Long work then reports the failure.

    # Long work that writes to the study

    def export_folder(self, within: Path | None = None) -> Path:
        """A name that is not in use, beside the study or `within` another folder."""
        study = self.study.path
        first = (within or study.parent) / f"{study.stem}-export-{date.today()}"
        later = (first.with_name(f"{first.name}-{number}") for number in count(2))
        return next(each for each in chain([first], later) if not each.exists())

    def export(
        self, folder: str, format: str, then: Callable[[str], object], *, raw: bool, internal: bool
    ) -> None:
        """`then` is given a summary of what was written."""
        path = typed_folder(folder)
        require_new_folder(path)  # Now, while the form is open to correct it.
        work = partial(
            exporting.export,
            folder=path,
            format=format,
            raw=raw,
            internal=internal,
            progress=report_progress,
        )
        self._hand_to_job("Exporting", work, lambda exported: then(exported.summary))

    def import_paths(
        self, paths: Sequence[Path], then: Callable[[list[str]], object], options: Stated = None
    ) -> None:
        """`then` is given a line for each path, and one for each file that could not be read."""

        def imported(lines: list[str]) -> None:
            self.measure_profiles()
            then(lines)

        self._hand_to_job("Importing", partial(_import_all, paths=paths, options=options), imported)

    def withdraw(
        self, code: str, confirmation: str, then: Callable[[withdrawal.Withdrawal], object]
    ) -> None:
        """Erase a person. `confirmation` is what the operator typed, and must be their code."""

        def withdrawn(outcome: withdrawal.Withdrawal) -> None:
            self.measure_profiles()
            then(outcome)

        if bare_code(confirmation) != bare_code(code):
            raise SigcapError(f"Type {code} to confirm.")
        self._hand_to_job("Erasing", partial(withdrawal.withdraw, code=code), withdrawn)

    def repair(self, then: Callable[[Repair], object]) -> None:
        job = partial(repair, self.study.path, self._passphrase)
        self._run_while_closed("Checking and repairing", job, then)

    def change_passphrase(self, new: str, again: str, then: Callable[[list[Path]], object]) -> None:
        """`then` is given the backups that keep the old one."""
        if not new:  # A stray Enter must not decrypt a study.
            raise SigcapError("Type a passphrase. The command sigcap passphrase can remove one.")
        _require_same_passphrase(new, again)
        work = partial(Study.change_passphrase, passphrase=new)
        self._new_passphrase = new
        self._hand_to_job("Changing the passphrase", work, then)

    def _open_again(self) -> Study:
        if self._new_passphrase:
            with suppress(PassphraseError):
                return Study.open(self.study.path, self._new_passphrase)
        return Study.open(self.study.path, self._passphrase)

    def _hand_to_job(
        self, name: str, work: Callable[[Study], Result], then: Callable[[Result], object]
    ) -> None:
        """Run `work` on the study in the background."""
        job = partial(_with_study, self.study.path, self._passphrase, work)
        self._run_while_closed(name, job, then)

    def _run_while_closed(
        self, name: str, job: Callable[[], Result], then: Callable[[Result], object]
    ) -> None:
        """Close the file, run a job that opens it, and reopen it even on failure."""

        def succeeded(result: Result) -> None:
            self.reopen()
            then(result)

        def failed(error: BaseException) -> None:
            self.reopen()
            raise error

        def start() -> None:
            self.study.close()
            self._window.run_job(name, job, succeeded, failed)

        self.held_by_job = True
        self._changed()
        if self._latest_backup and not self._latest_backup.done():
            self._latest_backup.add_done_callback(lambda _: self._window.call_soon(start))
        else:
            start()

    def _back_up(self) -> None:
        """On a thread, so that the next visit can start at once."""
        self._latest_backup = self._backup_thread.submit(self._make_backup, self.study)

    def _make_backup(self, study: Study) -> None:
        try:
            study.backups.make()
        except Exception as error:
            self._window.warn(f"The study is saved, but its backup failed. {explain(error)}")

    def _finish_checks(self, code: str) -> None:
        """Check the takes of an interrupted visit now, since the person may never resume it."""

        def assessed(flagged: list[TakeRecord]) -> None:
            if flagged:
                self._changed()

        study = self.study
        run = while_open(self._window.run, lambda: self.has_file and self.study is study)
        try:
            LiveChecks(study, code, run, assessed).check_again()
        except SigcapError as error:  # The study must still open, or it could not be repaired.
            self._window.warn(f"The last visit's takes could not be checked. {error}")


def open_file(path: Path, passphrase: str | None = None) -> Study:
    """Open a study for the window, which may have left it just now, in the middle of a backup."""
    if closing := _closing.pop(path.resolve(), None):
        wait([closing])
    return Study.open(path, passphrase)


def upgrading_job(path: Path, passphrase: str | None) -> Callable[[], object] | None:
    """For a study of an earlier format, if it is so large that the window would freeze."""
    is_large = path.is_file() and path.stat().st_size > _LARGE_STUDY_BYTES
    if is_large and needs_upgrade(path, passphrase):
        return partial(_with_study, path, passphrase, attrgetter("name"))
    return None


def create_study(
    name: str,
    folder: str,
    protocol: Protocol,
    *,
    station: str = "",
    passphrase: str = "",
    passphrase_again: str = "",
) -> Study:
    """Check what was typed into the new-study form, and create the study."""
    if not (name := name.strip()):
        raise SigcapError("Give the study a name.")
    require_portable_name(name)
    parent = typed_folder(folder)
    _require_same_passphrase(passphrase, passphrase_again)
    parent.mkdir(FOLDER_MODE, parents=True, exist_ok=True)
    return Study.create(
        parent / f"{name}{STUDY_SUFFIX}",
        protocol,
        station=station.strip() or None,
        passphrase=passphrase or None,
    )


def typed_folder(text: str) -> Path:
    """The folder that a form names. A window has no working folder that its user would know of."""
    path = Path(os.path.expanduser(text.strip().strip('"')))  # noqa: PTH111 (never raises)
    if not path.is_absolute():
        raise SigcapError("Choose a folder, or type its full path.")
    if file := next((each for each in (path, *path.parents) if each.is_file()), None):
        raise SigcapError(f"{file} is a file: choose a folder.")
    return path


def is_early(person: SignerProgress, today: date) -> bool:
    """Whether they have come back before their next session is due."""
    return person.due_back is not None and today < person.due_back


def _require_same_passphrase(typed: str, again: str) -> None:
    if typed != again:
        raise SigcapError("The two passphrases differ: type them again.")


def _with_study(path: Path, passphrase: str | None, work: Callable[[Study], Result]) -> Result:
    with Study.open(path, passphrase) as study:
        return work(study)


def _import_all(study: Study, paths: Sequence[Path], options: Stated) -> list[str]:
    lines = []
    for path in paths:
        try:
            result = import_into(study, path, options, progress=report_progress)
            lines += [f"{path.name}: {result.summary}", *result.counts.warnings, *result.problems]
        except SigcapError as error:
            lines.append(str(error))
    return lines
