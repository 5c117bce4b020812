"""One person's enrolment check, from the first signature to the verdict."""

import json
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path

from sigcap.capture.samples import Capture, Source
from sigcap.corpus import ENROLMENT_K, Corpus, ForgeryKind, Take, Writer
from sigcap.engine.checks import check_capture, check_forgery
from sigcap.engine.enrolment import EnrolmentOutcome, EnrolmentResult, Verdict, judge_enrolment
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.errors import SigcapError
from sigcap.files import atomic_folder, write_atomically
from sigcap.findings import Finding, Severity
from sigcap.flows.jobs import Runner


@dataclass(frozen=True, slots=True)
class EnrolmentRecord:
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
                    "findings": [asdict(each) | {"redo": each.redo} for each in findings],
                }
                for take, findings in zip(self.takes, self.result.findings, strict=True)
            ],
        }

    def save(self, folder: Path) -> None:
        """Write the takes as a CSV export, with the verdict beside them, into a new folder."""
        from sigcap.exchange.exporting import write_corpus

        genuine = {f"{self.id}-g{n}": each for n, each in enumerate(self.takes, 1)}
        forged = {f"{self.id}-f{n}": each for n, each in enumerate(self.forgeries, 1)}
        writer = Writer(self.id, _as_takes(genuine, None), _as_takes(forged, ForgeryKind.REPLAY))
        with atomic_folder(folder) as temporary:
            write_atomically(
                temporary / "verdict.json", json.dumps(self.as_json(), indent=2).encode()
            )
            if genuine:
                write_corpus(Corpus.of(self.id, [writer]), temporary, genuine | forged)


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


MAX_REQUESTS = 2
MAX_FAULTS = 5

_MOUSE = Finding(
    "mouse",
    "A mouse is fit only for trying the app out. If this was a pen, run the tablet check.",
    Severity.NOTE,
)


class Stage(Enum):
    SIGNING = auto()
    JUDGING = auto()
    ONCE_MORE = auto()
    VERDICT = auto()
    FORGING = auto()


@dataclass(frozen=True, slots=True)
class _CheckedCapture:
    capture: Capture
    findings: list[Finding]


class Enrolment:
    """Nothing is stored: `record` is what a caller may print or save, once there is a verdict."""

    def __init__(self, run: Runner, changed: Callable[[], None]) -> None:
        self.stage = Stage.SIGNING
        self.record: EnrolmentRecord | None = None
        self.forgeries: list[Capture] = []
        self.finding: Finding | None = None  # What there is to say of the last take.
        self.replacing = 0
        self._run, self._changed = run, changed
        self._id = uuid.uuid4().hex[:12]
        self._takes: list[_CheckedCapture] = []
        self._appraisal: EnrolmentResult | None = None
        self._overruling: Verdict | None = None
        self._requests = self._faults = 0

    @property
    def takes(self) -> list[Capture]:
        return [take.capture for take in self._takes]

    def add(self, capture: Capture) -> None:
        """Take what was just written. While no signature is asked for, it is ignored."""
        if self.stage in (Stage.JUDGING, Stage.VERDICT):
            return
        findings = check_capture(capture)
        if capture.recording.device.source is Source.MOUSE:
            findings.append(_MOUSE)
        self.finding = findings[0] if findings else None
        fault = next((each for each in findings if each.severity is Severity.FAULT), None)
        if self.stage is Stage.FORGING:
            self._add_forgery(None if fault else capture)
        elif fault and self._faults < MAX_FAULTS:
            self._faults += fault.code != Flaw.DOT  # A stray touch costs nothing.
            self._changed()
        elif why_unusable(capture.signature):
            self._requests = MAX_REQUESTS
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

    def _add_genuine(self, take: _CheckedCapture) -> None:
        if self.stage is Stage.ONCE_MORE:
            self._takes[self.replacing : self.replacing + 1] = [take]
        else:
            self._takes.append(take)
        self._overruling = None
        self._judge() if len(self._takes) == ENROLMENT_K else self._changed()

    def _add_forgery(self, capture: Capture | None) -> None:
        if capture:
            self.forgeries.append(capture)
            genuine = [each.signature for each in self.takes]
            self._run(partial(check_forgery, capture.signature, genuine), self._coach)
        self._judge() if len(self.forgeries) == ENROLMENT_K else self._changed()

    def _coach(self, findings: list[Finding]) -> None:
        if findings and self.stage is Stage.FORGING:
            self.finding = findings[0]
            self._changed()

    def _judge(self) -> None:
        self._enter(Stage.JUDGING)
        genuine = [take.capture.signature for take in self._takes]
        known = [take.findings for take in self._takes]
        forged = [each.signature for each in self.forgeries]
        self._run(partial(judge_enrolment, genuine, forged, known), self._judged)

    def _judged(self, result: EnrolmentResult) -> None:
        self._appraisal = result
        # Once a clerk has seen a verdict, what to replace is theirs to choose.
        may_ask = self.record is None and self._requests < MAX_REQUESTS
        if may_ask and result.worth_replacing and result.odd_one is not None:
            self._requests += 1
            self.replace(result.odd_one)
        else:
            self._conclude()

    def _conclude(self) -> None:
        assert self._appraisal is not None
        takes, forgeries = tuple(self.takes), tuple(self.forgeries)
        self.record = EnrolmentRecord(
            self._id, takes, forgeries, self._appraisal, self._requests, self._overruling
        )
        self._enter(Stage.VERDICT)

    def _enter(self, stage: Stage) -> None:
        self.stage, self.finding = stage, None
        self._changed()
