"""One person's enrolment check, from the first signature to the verdict.

`Enrolment` holds the state and the rules, and `enrolment_words` turns them into text.
"""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import NoReturn

from sigcap.capture.recorder import END_DELAY_S
from sigcap.capture.samples import Capture, Source
from sigcap.corpus import ENROLMENT_K
from sigcap.engine.checks import check_capture, check_forgery
from sigcap.engine.enrolment import EnrolmentOutcome, EnrolmentResult, Verdict, judge_enrolment
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.errors import SigcapError
from sigcap.findings import FRAGMENT, Finding, Severity, faults, gravest
from sigcap.flows.enrolment_record import EnrolmentRecord
from sigcap.flows.jobs import Runner, ahead
from sigcap.flows.pauses import judge_pause
from sigcap.flows.pieces import Joiner
from sigcap.phrases import phrase
from sigcap.signature import Signature

MAX_REQUESTS = 2  # How often a signer is asked to replace the odd one out.
MAX_FAULTS = 5  # How many faulty takes are asked for again. After that they are judged as they are.

_MOUSE_NOTE = Finding(
    "mouse",
    phrase("A mouse is fit only for trying the app out. If this was a pen, run the tablet check."),
    Severity.NOTE,
)


class EnrolmentPhase(Enum):
    SIGNING = auto()
    JUDGING = auto()
    ONCE_MORE = auto()  # One of the five is being replaced.
    VERDICT = auto()
    FORGING = auto()


class Enrolment:
    """Nothing is stored: `record` is what a caller may print or save, once there is a verdict.

    A take is counted at once, so that nobody waits for the engine between two. It is taken back if
    it then proves to be a piece of another, or only part of a forgery.
    """

    def __init__(
        self,
        run: Runner,
        changed: Callable[[], None],
        *,
        kiosk: bool = False,
        clerk_number: str = "",
        is_writing: Callable[[], bool] = lambda: False,
    ) -> None:
        """A kiosk has no clerk: it ends by itself, and does not wait long for a replacement.

        The verdict waits while `is_writing`, since it would cut the take off.
        """
        self.phase = EnrolmentPhase.SIGNING
        self.record: EnrolmentRecord | None = None
        self.forgeries: list[Capture] = []
        self.finding: Finding | None = None  # The gravest finding about the last take.
        self.replacing = 0  # In ONCE_MORE, the index of the take to be replaced.
        self.fragment: Capture | None = None  # The last forgery, if it is only a part.
        self.joined: Capture | None = None  # The last take, if it was joined from pieces.
        self.extras: list[Capture] = []  # Written when no take was asked for.
        self.extra_used_as: int | None = None  # The index that one of those was just given.
        self.clerk_number = clerk_number.strip()
        self._run, self._changed, self._kiosk = run, changed, kiosk
        self._is_writing = is_writing
        self._id = uuid.uuid4().hex[:12]
        self._takes: list[_CheckedCapture] = []
        self._result: EnrolmentResult | None = None
        self._overruling: Verdict | None = None
        self._saved: EnrolmentRecord | None = None
        self._requests = self._faults = 0
        self._job_failed = False
        self._forging = False
        self._joiner = Joiner(self._run, self._references, self._settled)
        self._unplaced: list[Capture] = []
        self._redone: list[Capture] = []  # Before it was known whether they end an earlier piece.
        self._unchecked: list[Capture] = []  # Forgeries.
        self._checking: Capture | None = None
        self._judgement: _VerdictRequest | None = None

    # What happens

    def judge_pause(self, so_far: Signature, then: Callable[[float], None]) -> None:
        """The pad's PauseJudge."""
        judge_pause(self._run, so_far, self._references(), self._forging, END_DELAY_S, then)

    def foresee(self, capture: Capture) -> None:
        """Use the pause before a take ends for the jobs that it will need, up to the verdict."""
        if not self.invites_pen or why_unusable(capture.signature):
            return
        self._joiner.foresee(capture)
        run, takes, forgeries = ahead(self._run), list(self._takes), list(self.forgeries)
        if self._forging:
            run(self._forgery_job(capture))
            forgeries.append(capture)
        else:
            index = self.replacing if self.phase is EnrolmentPhase.ONCE_MORE else len(takes)
            takes[index : index + 1] = [_CheckedCapture.of(capture)]
        if len(forgeries if self._forging else takes) == ENROLMENT_K:
            run(_verdict_job(takes, forgeries))

    def add(self, capture: Capture) -> None:
        """Take what was just written. One that was not asked for is kept among the `extras`."""
        if not self.records_pen:
            return
        self.fragment = self.joined = self.extra_used_as = None
        if self.phase in (EnrolmentPhase.SIGNING, EnrolmentPhase.FORGING):
            self._place(capture)
        else:  # It may be the rest of the last take, and must not replace another until we know.
            self._unplaced.append(capture)
        self._joiner.add(capture)
        if self._joiner.waiting:
            self._changed()

    def redo(self) -> None:
        """Drop the last of the signatures or forgeries being collected."""
        if not self.can_redo:
            return
        dropped = self.fragment or self.shown_takes[-1]
        self._remove([dropped])
        if dropped in self._joiner.waiting:
            self._redone.append(dropped)
        else:
            self._joiner.drop(dropped)
        self._ask(self.phase)

    def keep_fragment(self) -> None:
        """Count a forgery that seems to be only a part, since the clerk says that it is whole."""
        if self.fragment:
            self.forgeries.append(self.fragment)
            self.fragment = self.finding = None
            self._judge_if_complete()
            self.proceed()

    def replace(self, index: int, *, with_extra: bool = False) -> None:
        """Ask for a signature in place of this one, or use the extra one that was written."""
        self.replacing = index
        self.extras = self.extras if with_extra and self.can_use_extra else []
        self._begin(EnrolmentPhase.ONCE_MORE)

    def forge(self) -> None:
        """Ask someone else for forgeries, from which Relative Entropy is measured."""
        self.forgeries, self.extras = [], []
        self._begin(EnrolmentPhase.FORGING)

    def decline(self) -> None:
        """Go to the verdict without the signature or forgeries that were asked for."""
        if self.phase is EnrolmentPhase.FORGING:
            self.forgeries = list(self.record.forgeries) if self.record else []
        self._joiner.clear()
        self._unplaced, self._unchecked, self.fragment = [], [], None
        self._conclude()

    def proceed(self) -> None:
        """Do whatever was waiting for the engine or the pen. It is harmless to call at any time."""
        while self.extras and self.invites_pen:
            extra = self.extras.pop(0)
            self._place(extra)
            self.extra_used_as = self._index_of([extra])
        if self._joiner.waiting or self._checking:
            self._changed()
        elif self._unchecked:
            self._check_forgery(self._unchecked.pop(0))
        elif self.phase is not EnrolmentPhase.JUDGING:
            self._changed()
        elif self._judgement is None:
            self._judge()
        elif self._judgement.result:
            self._act_on(self._judgement.result)
        else:
            self._changed()

    def overrule(self, outcome: EnrolmentOutcome, reason: str) -> None:
        if not reason.strip():
            raise SigcapError("Give the reason for overruling: it is kept with the verdict.")
        self._overruling = Verdict(outcome, reason.strip(), advice="")
        self._conclude()

    def set_clerk_number(self, text: str) -> None:
        self.clerk_number = text.strip()
        if self.record:
            self.record = replace(self.record, clerk_number=self.clerk_number)

    def save_under(self, parent: Path) -> Path:
        assert self.record is not None
        folder, self._saved = self.record.save_under(parent), self.record
        return folder

    # Where the check stands

    @property
    def is_unsaved(self) -> bool:
        """Whether there are takes worth keeping, and no folder has them as they now are."""
        record, saved = self.record, self._saved
        if record is None:
            return bool(self._takes)
        if record.verdict.outcome is EnrolmentOutcome.REJECT:
            return False
        return saved is None or saved.as_json() != record.as_json()

    @property
    def was_ever_saved(self) -> bool:
        return self._saved is not None

    @property
    def takes(self) -> list[Capture]:
        """The genuine signatures so far."""
        return [take.capture for take in self._takes]

    @property
    def shown_takes(self) -> list[Capture]:
        """The signatures or the forgeries, whichever are being collected."""
        return self.forgeries if self._forging else self.takes

    @property
    def target(self) -> Signature | None:
        """The signature to imitate, while forgeries are asked for."""
        if not self._forging or self.phase is EnrolmentPhase.VERDICT or self.record is None:
            return None
        return self.takes[self.record.result.typical or 0].signature

    @property
    def records_pen(self) -> bool:
        return self.phase is not EnrolmentPhase.VERDICT

    @property
    def invites_pen(self) -> bool:
        """Whether a take is asked for."""
        return self.phase not in (EnrolmentPhase.JUDGING, EnrolmentPhase.VERDICT)

    @property
    def waits_for_pen(self) -> bool:
        """Whether the verdict is ready, and held back by a take under way."""
        return self.phase is EnrolmentPhase.JUDGING and bool(
            self._judgement and self._judgement.result
        )

    @property
    def can_use_extra(self) -> bool:
        return bool(self.extras) and not self._forging and len(self._takes) == ENROLMENT_K

    @property
    def needs_attention(self) -> bool:
        """Whether the last take has a fault or a query."""
        return self.finding is not None and self.finding.redo

    @property
    def can_redo(self) -> bool:
        """False just after a fault, when a redo would drop the good take before it."""
        if self.finding and self.finding.severity is Severity.FAULT:
            return False
        has_take = bool(self.fragment or self.shown_takes)
        return self.phase in (EnrolmentPhase.SIGNING, EnrolmentPhase.FORGING) and has_take

    @property
    def sets_available(self) -> bool:
        return self.record is not None and self.record.result.typical is not None

    @property
    def clerk_can_decline(self) -> bool:
        return self.phase in (EnrolmentPhase.ONCE_MORE, EnrolmentPhase.FORGING) and not self._kiosk

    @property
    def declines_on_timeout(self) -> bool:
        return self.phase is EnrolmentPhase.ONCE_MORE and self._kiosk and not self._unplaced

    @property
    def is_over(self) -> bool:
        """A kiosk ends with its verdict, or with a failure, so that its caller never hangs."""
        return self._kiosk and (self.phase is EnrolmentPhase.VERDICT or self._job_failed)

    # Placing takes

    def _references(self, but: Sequence[Capture] = ()) -> list[Signature]:
        """The signatures so far that nothing puts in doubt."""
        return [
            take.capture.signature
            for take in self._takes
            if not (take.in_doubt or take.capture in but)
        ]

    def _place(self, capture: Capture, index: int = ENROLMENT_K) -> None:
        """Put a take where the phase wants it: at `index`, or else after the others."""
        take = _CheckedCapture.of(capture)
        self.finding = gravest(take.findings)
        fault = next(iter(faults(take.findings)), None)
        if not self.invites_pen:
            self.extras += [] if fault else [capture]
        elif self._forging:
            if not fault:
                self.forgeries.insert(index, capture)
                self._unchecked.append(capture)
                self._judge_if_complete()
        elif fault and (fault.code == Flaw.DOT or self._faults < MAX_FAULTS):
            self._faults += fault.code != Flaw.DOT  # A stray touch costs nothing.
        elif why_unusable(capture.signature):
            self._requests = MAX_REQUESTS  # Asking again would not help.
            self._enter(EnrolmentPhase.JUDGING)
        else:
            if self.phase is EnrolmentPhase.ONCE_MORE:
                self._takes[self.replacing : self.replacing + 1] = [take]
            else:
                self._takes.insert(index, take)
            self._overruling = None
            self._judge_if_complete()

    def _settled(self, capture: Capture, pieces: Sequence[Capture]) -> None:
        if any(each in self._redone for each in (capture, *pieces)):
            self._remove(pieces)
            self._joiner.drop(capture)
        elif pieces:
            index = self._index_of(pieces)
            if index is not None and self.phase is EnrolmentPhase.ONCE_MORE:
                self._requests -= 1  # What was judged was a piece.
            self._remove(pieces)
            self._place(capture, ENROLMENT_K if index is None else index)
            is_placed = capture in [*self.shown_takes, *self.extras]
            self.joined = capture if is_placed else None
        elif capture in self._unplaced:
            self._unplaced = _without(self._unplaced, [capture])
            self._place(capture)
        self.proceed()

    def _index_of(self, captures: Sequence[Capture]) -> int | None:
        """Where the first of these stands among the takes that count."""
        places = (i for i, take in enumerate(self.shown_takes) if take in captures)
        return next(places, None)

    def _remove(self, captures: Sequence[Capture]) -> None:
        """Take these back, wherever they are. If one of them counted, its place is open again."""
        if self._index_of(captures) is not None:
            self._enter(EnrolmentPhase.FORGING if self._forging else EnrolmentPhase.SIGNING)
        self._takes = [take for take in self._takes if take.capture not in captures]
        self.forgeries = _without(self.forgeries, captures)
        self.extras = _without(self.extras, captures)
        self._unplaced = _without(self._unplaced, captures)
        self._unchecked = _without(self._unchecked, captures)
        if self.fragment and self.fragment in captures:
            self.fragment = None

    def _check_forgery(self, forgery: Capture) -> None:
        def checked(findings: list[Finding]) -> None:
            self._checking = None
            if self.phase is not EnrolmentPhase.VERDICT and forgery in self.forgeries:
                if fragment := next((each for each in findings if each.code == FRAGMENT), None):
                    self._remove([forgery])
                    self.fragment, self.finding = forgery, fragment
                elif findings:
                    self.finding = gravest(findings)
            self.proceed()

        def failed(error: BaseException) -> None:
            checked([])
            raise error

        self._checking = forgery
        self._changed()
        self._run(self._forgery_job(forgery), checked, failed)

    def _forgery_job(self, forgery: Capture) -> Callable[[], list[Finding]]:
        return partial(check_forgery, forgery.signature, self._references())

    # Judging

    def _judge_if_complete(self) -> None:
        if len(self.shown_takes) == ENROLMENT_K:
            self._enter(EnrolmentPhase.JUDGING)

    def _judge(self) -> None:
        judgement = self._judgement = _VerdictRequest()

        def judged(result: EnrolmentResult) -> None:
            if judgement is self._judgement:  # Otherwise the takes have changed since.
                judgement.result = result
                self.proceed()

        self._changed()
        self._run(_verdict_job(self._takes, self.forgeries), judged, self._fail)

    def _act_on(self, result: EnrolmentResult) -> None:
        self._result = result
        for take, findings in zip(self._takes, result.findings, strict=True):
            take.in_doubt = any(found.redo for found in findings)
        # Once a clerk has seen a verdict, only they choose what to replace.
        may_ask = self.record is None and self._requests < MAX_REQUESTS
        if may_ask and result.worth_replacing and result.odd_one is not None:
            self._requests += 1
            self.replacing = result.odd_one
            self._enter(EnrolmentPhase.ONCE_MORE)
            self.proceed()
        elif self._is_writing():
            self._changed()
        else:
            self._conclude()

    def _fail(self, error: BaseException) -> NoReturn:
        self._job_failed = True
        self._changed()
        raise error

    def _conclude(self) -> None:
        assert self._result is not None
        takes, forgeries = tuple(self.takes), tuple(self.forgeries)
        self.record = EnrolmentRecord(
            self._id,
            takes,
            forgeries,
            self._result,
            self._requests,
            self._overruling,
            tuple(self.extras),
            self.clerk_number,
        )
        self._enter(EnrolmentPhase.VERDICT)
        self._changed()

    def _begin(self, phase: EnrolmentPhase) -> None:
        """Ask for something from the verdict. It continues nothing that was written before."""
        self._forging = phase is EnrolmentPhase.FORGING
        self._joiner = Joiner(self._run, self._references, self._settled)
        self._ask(phase)

    def _ask(self, phase: EnrolmentPhase) -> None:
        self.joined = self.extra_used_as = None
        self._enter(phase)
        self.proceed()

    def _enter(self, phase: EnrolmentPhase) -> None:
        self.phase, self.finding, self._judgement = phase, None, None


@dataclass(slots=True)
class _CheckedCapture:
    capture: Capture
    findings: list[Finding]  # The technical ones.
    in_doubt: bool

    @classmethod
    def of(cls, capture: Capture) -> "_CheckedCapture":
        findings = check_capture(capture)
        if capture.recording.device.source is Source.MOUSE:
            findings.append(_MOUSE_NOTE)
        return cls(capture, findings, any(found.redo for found in findings))


@dataclass(slots=True)
class _VerdictRequest:
    """One request for a verdict, with its answer once that has come."""

    result: EnrolmentResult | None = None


def _verdict_job(
    takes: Sequence[_CheckedCapture], forgeries: Sequence[Capture]
) -> Callable[[], EnrolmentResult]:
    genuine = [take.capture.signature for take in takes]
    forged = [take.signature for take in forgeries]
    return partial(judge_enrolment, genuine, forged, [take.findings for take in takes])


def _without(captures: Sequence[Capture], unwanted: Sequence[Capture]) -> list[Capture]:
    return [capture for capture in captures if capture not in unwanted]
