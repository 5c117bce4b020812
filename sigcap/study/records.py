"""What a study is told about a take, and what it tells."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from sigcap.capture.samples import Capture, Source
from sigcap.corpus import ForgeryKind
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.store import local_time, new_id


class Role(StrEnum):
    GENUINE = "genuine"
    FORGERY = "forgery"
    PRACTICE = "practice"
    TRAINING = "training"


class Status(StrEnum):
    KEPT = "kept"
    REDONE = "redone"
    EXCLUDED = "excluded"
    JOINED = "joined"  # A part of a split take; the whole is another take.


class OperatorAnswer(StrEnum):
    """The operator's answer to a query or a fault."""

    AGREED = "agreed"
    OVERRULED = "overruled"


@dataclass(frozen=True, slots=True)
class Step:
    """The take that the protocol asks for next. Numbers start at 1."""

    signer: str
    visit: str
    session: int
    set_number: int  # Among this session's sets of the same role.
    set_total: int
    number: int
    total: int
    target: str | None = None
    shown: str | None = None  # The id of the target's take to show.

    @property
    def role(self) -> Role:
        return Role.FORGERY if self.target else Role.GENUINE


@dataclass(frozen=True, slots=True)
class Draft:
    """A take on its way to the file. Saving the same draft again adds nothing."""

    step: Step
    pen: Capture | Signature  # A bare signature is stored as synthetic.
    findings: Sequence[Finding] = ()
    practice: bool = False
    feedback_visible: bool = True
    paper_frame: int | None = None
    kind: ForgeryKind | None = None  # The protocol's, unless given.
    replays: int = 0
    joins: tuple[str, ...] = ()  # The parts of a split take, which this one replaces.
    id: str = field(default_factory=new_id)


@dataclass(frozen=True, slots=True)
class Attempt:
    """A trainee's attempt at a signer of the study or at a synthetic target."""

    trainee: str
    pen: Capture | Signature
    kind: ForgeryKind
    scores: dict[str, float | None]
    target: str | None = None
    synthetic_target: str | None = None
    id: str = field(default_factory=new_id)


@dataclass(frozen=True, slots=True)
class Circumstances:
    feedback_visible: bool | None = None
    paper_frame: int | None = None
    shown: str | None = None
    replays: int = 0
    practice_takes: int = 0  # At this target, before this take.
    training_attempts: int = 0  # At any target.
    training_on_target: int = 0
    synthetic_target: str | None = None
    scores: dict[str, float | None] = field(default_factory=dict)
    label: str | None = None  # What a data set called the take.


@dataclass(frozen=True, slots=True)
class TakeRecord:
    """All that is known of a take but its pen data."""

    id: str
    role: Role
    signer: str | None  # Who held the pen.
    target: str | None
    visit: str | None
    session: int
    made: datetime
    duration: float
    device: str
    source: Source
    in_mm: bool
    kind: ForgeryKind | None
    circumstances: Circumstances
    status: Status
    reason: str
    findings: tuple[Finding, ...]
    answer: OperatorAnswer | None
    note: str

    @property
    def counts(self) -> bool:
        return self.status is Status.KEPT and self.role in (Role.GENUINE, Role.FORGERY)

    @property
    def awaits_answer(self) -> bool:
        """Whether it was put to the operator, and still counts for want of an answer."""
        queried = any(finding.severity is Severity.QUERY for finding in self.findings)
        return queried and self.counts and self.answer is None

    @classmethod
    def from_row(cls, row: Row) -> "TakeRecord":
        findings = json.loads(row["findings"])
        return cls(
            row["id"],
            Role(row["role"]),
            row["signer_code"],
            row["target_code"],
            row["visit"],
            row["session"],
            local_time(row["made"]),
            row["duration"],
            row["device"],
            Source(row["source"]),
            bool(row["in_mm"]),
            row["kind"] and ForgeryKind(row["kind"]),
            Circumstances(**json.loads(row["circumstances"])),
            Status(row["status"]),
            row["reason"],
            tuple(Finding(f["code"], f["message"], Severity(f["severity"])) for f in findings),
            row["decision"] and OperatorAnswer(row["decision"]),
            row["note"] or "",
        )
