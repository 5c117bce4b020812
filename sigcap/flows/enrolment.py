"""One person's enrolment check, from the first signature to the verdict.

`Enrolment` holds the state and the rules, and `enrolment_words` turns them into text.
"""

import json
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import NoReturn

from sigcap.capture.samples import Capture, Source
from sigcap.corpus import ENROLMENT_K, Corpus, ForgeryKind, Take, Writer
from sigcap.engine.checks import check_capture, check_forgery
from sigcap.engine.enrolment import EnrolmentOutcome, EnrolmentResult, Verdict, judge_enrolment
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.errors import SigcapError
from sigcap.files import atomic_folder, write_atomically
from sigcap.findings import Finding, Severity
from sigcap.flows.jobs import Runner
from sigcap.signature import Signature

MAX_REQUESTS = 2  # How often a signer is asked to replace the odd one out.
MAX_FAULTS = 5  # How many faulty takes are asked for again. After that they are judged as they are.

_MOUSE_NOTE = Finding(
    "mouse",
    "A mouse is fit only for trying the app out. If this was a pen, run the tablet check.",
    Severity.NOTE,
)


class Stage(Enum):
    SIGNING = auto()
    JUDGING = auto()
    ONCE_MORE = auto()  # One of the five is being replaced.
    VERDICT = auto()
    FORGING = auto()


class Enrolment:
    """Nothing is stored: `record` is what a caller may print or save, once there is a verdict."""

    def __init__(self, run: Runner, changed: Callable[[], None], *, kiosk: bool = False) -> None:
        """A kiosk has no clerk: it ends by itself, and does not wait long for a replacement."""
        self.stage = Stage.SIGNING
        self.record: EnrolmentRecord | None = None
        self.forgeries: list[Capture] = []
        self.finding: Finding | None = None  # The first finding about the last take.
        self.replacing = 0  # In ONCE_MORE, the index of the take to be replaced.
        self._run, self._changed, self._kiosk = run, changed, kiosk
        self._id = uuid.uuid4().hex[:12]
        self._takes: list[_CheckedCapture] = []
        self._result: EnrolmentResult | None = None
        self._overruling: Verdict | None = None
        self._requests = self._faults = 0
        self._job_failed = False

    # What happens

    def add(self, capture: Capture) -> None:
        """Take what was just written. While no signature is asked for, it is ignored."""
        if not self.records_pen:
            return
        findings = check_capture(capture)
        if capture.recording.device.source is Source.MOUSE:
            findings.append(_MOUSE_NOTE)
        self.finding = findings[0] if findings else None
        fault = next((found for found in findings if found.severity is Severity.FAULT), None)
        if self.stage is Stage.FORGING:
            self._add_forgery(None if fault else capture)
        elif fault and self._faults < MAX_FAULTS:
            if fault.code != Flaw.DOT:  # A stray touch does not count as a fault.
                self._faults += 1
            self._changed()
        elif why_unusable(capture.signature):
            self._requests = MAX_REQUESTS  # Asking again would not help.
            self._judge()
        else:
            self._add_genuine(_CheckedCapture(capture, findings))

    def redo(self) -> None:
        """Drop the last of the signatures or forgeries being collected."""
        if self.stage is Stage.SIGNING:
            del self._takes[-1:]
        elif self.stage is Stage.FORGING:
            del self.forgeries[-1:]
        self._enter(self.stage)

    def replace(self, index: int) -> None:
        """Ask for a signature in place of this one."""
        self.replacing = index
        self._enter(Stage.ONCE_MORE)

    def forge(self) -> None:
        """Ask someone else for forgeries, from which Relative Entropy is measured."""
        self.forgeries = []
        self._enter(Stage.FORGING)

    def decline(self) -> None:
        """Go to the verdict without the signature or forgeries that were asked for."""
        if self.stage is Stage.FORGING:
            self.forgeries = list(self.record.forgeries) if self.record else []
        self._conclude()

    def overrule(self, decision: EnrolmentOutcome, reason: str) -> None:
        if not reason.strip():
            raise SigcapError("Give the reason for overruling: it is kept with the verdict.")
        self._overruling = Verdict(decision, reason.strip(), advice="")
        self._conclude()

    # Where the check stands

    @property
    def takes(self) -> list[Capture]:
        """The genuine signatures so far."""
        return [take.capture for take in self._takes]

    @property
    def shown_takes(self) -> list[Capture]:
        """The signatures or the forgeries, whichever are being collected."""
        return self.forgeries if self.stage is Stage.FORGING else self.takes

    @property
    def target(self) -> Signature | None:
        """The signature to imitate, while forgeries are asked for."""
        if self.stage is not Stage.FORGING or self.record is None:
            return None
        return self.takes[self.record.result.typical or 0].signature

    @property
    def records_pen(self) -> bool:
        return self.stage not in (Stage.JUDGING, Stage.VERDICT)

    @property
    def needs_attention(self) -> bool:
        """Whether the last take has a fault or a query."""
        return self.finding is not None and self.finding.redo

    @property
    def can_redo(self) -> bool:
        """False just after a fault, when a redo would drop the good take before it."""
        if self.finding and self.finding.severity is Severity.FAULT:
            return False
        return self.stage in (Stage.SIGNING, Stage.FORGING) and bool(self.shown_takes)

    @property
    def sets_available(self) -> bool:
        return self.record is not None and self.record.result.typical is not None

    @property
    def clerk_can_decline(self) -> bool:
        return self.stage in (Stage.ONCE_MORE, Stage.FORGING) and not self._kiosk

    @property
    def declines_on_timeout(self) -> bool:
        return self.stage is Stage.ONCE_MORE and self._kiosk

    @property
    def is_over(self) -> bool:
        """A kiosk ends with its verdict, or with a failure, so that its caller never hangs."""
        return self._kiosk and (self.stage is Stage.VERDICT or self._job_failed)

    def _add_genuine(self, take: "_CheckedCapture") -> None:
        if self.stage is Stage.ONCE_MORE:
            self._takes[self.replacing : self.replacing + 1] = [take]
        else:
            self._takes.append(take)
        self._overruling = None
        self._judge_if_complete()

    def _add_forgery(self, capture: Capture | None) -> None:
        if capture:
            self.forgeries.append(capture)
            genuine = [take.signature for take in self.takes]
            job = partial(check_forgery, capture.signature, genuine)
            self._run(job, self._forgery_checked, self._fail)
        self._judge_if_complete()

    def _forgery_checked(self, findings: list[Finding]) -> None:
        if findings and self.stage is Stage.FORGING:
            self.finding = findings[0]
            self._changed()

    def _judge_if_complete(self) -> None:
        if len(self.shown_takes) == ENROLMENT_K:
            self._judge()
        else:
            self._changed()

    def _judge(self) -> None:
        self._enter(Stage.JUDGING)
        genuine = [take.capture.signature for take in self._takes]
        findings = [take.findings for take in self._takes]
        forged = [take.signature for take in self.forgeries]
        self._run(partial(judge_enrolment, genuine, forged, findings), self._judged, self._fail)

    def _judged(self, result: EnrolmentResult) -> None:
        self._result = result
        # Once a clerk has seen a verdict, only they choose what to replace.
        may_ask = self.record is None and self._requests < MAX_REQUESTS
        if may_ask and result.worth_replacing and result.odd_one is not None:
            self._requests += 1
            self.replace(result.odd_one)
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
            self._id, takes, forgeries, self._result, self._requests, self._overruling
        )
        self._enter(Stage.VERDICT)

    def _enter(self, stage: Stage) -> None:
        self.stage, self.finding = stage, None
        self._changed()


@dataclass(frozen=True, slots=True)
class EnrolmentRecord:
    """A finished check, to print or save. `overruling` is the clerk's verdict, if they gave one."""

    id: str
    takes: tuple[Capture, ...]
    forgeries: tuple[Capture, ...]
    result: EnrolmentResult
    requests: int  # How often the signer was asked to sign once more.
    overruling: Verdict | None

    @property
    def verdict(self) -> Verdict:
        return self.overruling or self.result.verdict

    def as_json(self) -> dict[str, object]:
        computed = self.result.verdict
        overruled = {"verdict": computed.decision, "reason": computed.reason}
        return self.result.profile.as_json(self.id) | {
            "verdict": self.verdict.decision,
            "reason": self.verdict.reason,
            "advice": self.verdict.advice,
            "overruled": overruled if self.overruling else None,
            "requests": self.requests,
            "takes": [
                {
                    "duration": take.signature.duration,
                    "source": take.recording.device.source,
                    "findings": [asdict(found) | {"redo": found.redo} for found in findings],
                }
                for take, findings in zip(self.takes, self.result.findings, strict=True)
            ],
        }

    def save(self, folder: Path) -> None:
        """Write the takes as a CSV export, with the verdict beside them, into a new folder."""
        from sigcap.exchange.exporting import write_corpus

        genuine = {f"{self.id}-g{n}": take for n, take in enumerate(self.takes, 1)}
        forged = {f"{self.id}-f{n}": take for n, take in enumerate(self.forgeries, 1)}
        writer = Writer(self.id, _as_takes(genuine, None), _as_takes(forged, ForgeryKind.REPLAY))
        with atomic_folder(folder) as temporary:
            write_atomically(
                temporary / "verdict.json", json.dumps(self.as_json(), indent=2).encode()
            )
            if genuine:
                write_corpus(Corpus.of(self.id, [writer]), temporary, genuine | forged)

    def save_under(self, parent: Path) -> Path:
        """Save into a folder in `parent` that is named after the time, and return it."""
        folder = parent / f"enrolment-{datetime.now():%Y%m%d-%H%M%S}-{self.id}"
        self.save(folder)
        return folder


@dataclass(frozen=True, slots=True)
class _CheckedCapture:
    capture: Capture
    findings: list[Finding]


def _as_takes(captures: dict[str, Capture], kind: ForgeryKind | None) -> tuple[Take, ...]:
    return tuple(
        Take(
            take_id,
            capture.signature,
            kind=kind,
            device=capture.recording.device.name,
            source=capture.recording.device.source,
        )
        for take_id, capture in captures.items()
    )
