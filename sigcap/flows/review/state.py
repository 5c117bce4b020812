"""The review's state and the operator's actions, for a study or for a data-set folder."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Literal, Protocol

from sigcap.analysis.forgers import ForgerRank
from sigcap.analysis.survey import SELF_CLUSTERING_WRITERS, Survey
from sigcap.engine.norms import Norms
from sigcap.errors import SigcapError
from sigcap.exchange.dataset import DataSet
from sigcap.flows.jobs import NamedRunner, Result
from sigcap.flows.messages import counted
from sigcap.flows.profiles import (
    MEASURING,
    MeasuredProfile,
    measuring_job,
    norms_and_profiles,
    store_profiles,
)
from sigcap.flows.review import jobs, signers
from sigcap.flows.review.signers import Concern, ConcernKind, SignerRow
from sigcap.flows.review.takes import TakeGroups, folder_takes, study_takes
from sigcap.formats.options import NO_OPTIONS, ReadOptions
from sigcap.study.overview import Approval
from sigcap.study.records import OperatorAnswer
from sigcap.study.signers import Participation
from sigcap.study.study import Study

_RANKING = "Ranking forgers"
ProfileSink = Callable[[dict[str, MeasuredProfile]], None]


class ReviewDisplay(Protocol):
    """What a review needs of its screen."""

    @property
    def is_open(self) -> bool: ...

    def show_review(self) -> None: ...

    def notify(self, text: str, tone: Literal["good", "warn"]) -> None: ...


class Review(ABC):
    """What both kinds of review share.

    `forgers` is None until they have been ranked. `working` names the jobs under way.
    """

    def __init__(
        self, name: str, location: jobs.Location, run_job: NamedRunner, display: ReviewDisplay
    ) -> None:
        self.name = name
        self.location = location
        self.rows: list[SignerRow] = []
        self.concerns: list[Concern] = []
        self.forgers: list[ForgerRank] | None = None
        self.norms: Norms | None = None
        self.working: list[str] = []
        self._run_job, self._display = run_job, display

    @abstractmethod
    def refresh(self) -> None:
        """List the signers, and start measuring those who lack a profile."""

    @abstractmethod
    def takes(self, code: str) -> TakeGroups: ...

    def save_norms(self, path: Path) -> None:
        if path.suffix.lower() != ".json":  # So that a study is never overwritten by mistake.
            raise SigcapError(f"Norms are saved as a .json file, which {path.name} is not.")

        def saved(writers: int) -> None:
            if writers < SELF_CLUSTERING_WRITERS:
                warning = f"Norms from only {counted(writers, 'signer')} are unreliable."
                self._display.notify(f"Saved {path.name}. {warning}", "warn")
            else:
                self._display.notify(f"Saved {path.name}.", "good")

        self._start("Making norms", partial(jobs.save_norms, self.location, path), saved)

    def write_report(self, path: Path, *, signatures: bool, overwrite: bool) -> None:
        job = partial(jobs.report_on, self.location, path, signatures, overwrite)
        done = f"Wrote {path}, with its tables as CSV in a folder beside it."
        self._start("Writing the report", job, lambda _: self._display.notify(done, "good"))

    def _start(self, name: str, job: Callable[[], Result], then: Callable[[Result], None]) -> None:
        """Run a long job, listing it in `working` meanwhile.

        The job's owner is the window, so `then` is called even after the screen has closed.
        """

        def succeeded(result: Result) -> None:
            self.working.remove(name)
            try:
                then(result)
            finally:
                self._redraw()

        def failed(error: BaseException) -> None:
            self.working.remove(name)
            self._redraw()
            raise error

        if self._display.is_open:
            self.working.append(name)
            self._run_job(name, job, succeeded, failed)

    def _redraw(self) -> None:
        if self._display.is_open:
            self._display.show_review()

    def _set_rows(self, rows: list[SignerRow], concerns: list[Concern]) -> None:
        for row in rows:
            if row.profile:
                concerns += signers.quality_concerns(row.code, row.profile)
        # Those who only forged have nothing to show in the table, so they come last.
        self.rows = sorted(rows, key=lambda row: not (row.genuine or row.forgeries))
        self.concerns = sorted(concerns, key=lambda concern: concern.kind.urgency)


class FolderReview(Review):
    """A read-only review of a data set."""

    def __init__(
        self,
        folder: Path,
        run_job: NamedRunner,
        display: ReviewDisplay,
        options: ReadOptions = NO_OPTIONS,
    ) -> None:
        location = jobs.Location(folder, options=options)
        super().__init__(folder.resolve().name, location, run_job, display)
        self.options = options
        self._data_set: DataSet | None = None

    def refresh(self) -> None:
        if not (self.rows or self.working):
            job = partial(jobs.read_folder, self.location.path, self.options)
            self._start("Reading the folder", job, self._read)
            self._redraw()

    def takes(self, code: str) -> TakeGroups:
        return {} if self._data_set is None else folder_takes(self._data_set[code])

    def _read(self, found: tuple[DataSet, list[SignerRow]]) -> None:
        self._data_set, rows = found
        concerns = [Concern(ConcernKind.DOUBT, "", text) for text in self._data_set.doubts]
        concerns += [Concern(ConcernKind.UNREAD, "", text) for text in self._data_set.problems]
        self._set_rows(rows, concerns)
        self._start(MEASURING, partial(jobs.survey_of, self.location), self._measured)

    def _measured(self, survey: Survey) -> None:
        rows, concerns = [], self.concerns.copy()
        for row in self.rows:
            profile = survey.profiles.get(row.code)
            missing = list(signers.count_concerns(row.code, profile)) if profile else []
            rows.append(replace(row, profile=profile, complete=not missing))
            concerns += missing
        self.forgers, self.norms = survey.forgers, survey.norms
        self._set_rows(rows, concerns)


class StudyReview(Review):
    """A review in which takes can also be excluded, restored and annotated."""

    def __init__(
        self,
        study: Study,
        run_job: NamedRunner,
        display: ReviewDisplay,
        store: ProfileSink | None = None,
    ) -> None:
        """Pass `store` if the study may be closed while profiles are still being measured."""
        super().__init__(study.name, jobs.Location(study.path, study.passphrase), run_job, display)
        self.study = study
        self._store_profiles = store or partial(store_profiles, study)
        self._refreshes = 0
        self._ranked_at_refresh: int | None = None

    def refresh(self) -> None:
        self._refreshes += 1
        self._list_signers()
        self._measure()
        self._redraw()

    def takes(self, code: str) -> TakeGroups:
        return study_takes(self.study, code)

    def rank_forgers(self) -> None:
        """Rank the forgers, unless nothing has changed. This reads every take."""

        def ranked(forgers: list[ForgerRank]) -> None:
            if self._ranked_at_refresh == self._refreshes:
                self.forgers = forgers
            else:  # Takes have changed meanwhile.
                self.rank_forgers()

        if self._ranked_at_refresh != self._refreshes and _RANKING not in self.working:
            self._ranked_at_refresh = self._refreshes
            self._start(_RANKING, partial(jobs.forgers_of, self.location), ranked)

    def exclude(self, take_id: str, reason: str) -> None:
        self.study.takes.exclude(take_id, reason.strip())
        self.refresh()

    def restore(self, take_id: str) -> None:
        self.study.takes.restore(take_id)
        self.refresh()

    def answer(self, take_id: str, answer: OperatorAnswer) -> None:
        self.study.takes.answer(take_id, answer)
        self.refresh()

    def annotate(self, take_id: str, note: str) -> None:
        self.study.takes.annotate(take_id, note.strip())
        self._redraw()

    def history(self, take_id: str) -> list[str]:
        takes = self.study.takes
        events = [(takes.get(take_id).made, "entered the study"), *takes.history(take_id)]
        return [f"{time:%Y-%m-%d %H:%M:%S}  {what}" for time, what in events]

    def adopt_norms(self, path: Path | None) -> None:
        """From now on label by the norms in a file, or with None as if none were adopted."""
        self.study.adopt_norms(Norms.read(path).to_json() if path else None)
        self.refresh()

    def _measure(self) -> None:
        refreshes = self._refreshes

        def measured(profiles: dict[str, MeasuredProfile]) -> None:
            self._store_profiles(profiles)
            if self._display.is_open:
                self._list_signers()
                if refreshes != self._refreshes:  # Takes may have changed meanwhile.
                    self._measure()

        if MEASURING not in self.working and (job := measuring_job(self.study)):
            self._start(MEASURING, job, measured)

    def _list_signers(self) -> None:
        protocol, today = self.study.protocol, date.today()
        self.norms, profiles = norms_and_profiles(self.study)
        rows, concerns = [], list(map(signers.query_concern, self.study.takes.open_queries()))
        approvals = self.study.overview.approvals()
        for person in self.study.overview.all_progress():
            code, signs = person.signer.code, person.signer.participation is Participation.SIGNER
            consent = person.signer.consent
            forgeable = signs and consent is not None and consent.forged
            profile = profiles.get(code)
            if person.signer.participation is Participation.IMPORTED and profile:
                concerns += signers.count_concerns(code, profile)
            concerns += signers.protocol_concerns(person, today)
            row = SignerRow(
                code,
                person.genuine,
                person.forgeries,
                person.warnings,
                profile,
                protocol.genuine_per_signer if signs else None,
                protocol.forgeries_per_signer
                if forgeable and protocol.forgeries_per_signer
                else None,
                person.is_complete,
                approvals.get(code, Approval()),
            )
            rows.append(row)
        self._set_rows(rows, concerns)
