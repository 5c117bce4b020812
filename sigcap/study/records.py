"""The values that describe a take: the step that asks for it, its draft and its stored record."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from sigcap.arguments import conformed
from sigcap.capture.samples import Capture, Source
from sigcap.corpus import ForgeryKind
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import local_time
from sigcap.study.storage.ids import new_id as new_id

JOIN_UNDONE = "join undone"  # Why a whole is excluded whose pieces count again.


class Role(StrEnum):
    """Why a take was made. Practice takes and training attempts never count."""

    GENUINE = "genuine"
    FORGERY = "forgery"
    PRACTICE = "practice"
    TRAINING = "training"
    TASK = "task"


class Status(StrEnum):
    """Whether a take is kept or has been set aside. Either way it stays in the study."""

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
    """The take that the protocol asks for next. All numbers start at 1.

    Attributes
    ----------
    signer : str
        The code of the person who is to write.
    visit : str
        The id of the visit under way.
    session : int
    set_number, set_total : int
        The set's position among this session's sets of its role and task, and their number.
    number, total : int
        The take's position in its set, and the set's size.
    target : str or None
        For a forgery, the code of the signer to imitate.
    shown : str or None
        For a forgery, the id of the target's take to show.
    practice_over : bool
        For a forgery, whether the forger has finished practising this target at this visit.
    task : str or None
        The name of the task, if the set asks for something other than a signature.
    """

    signer: str
    visit: str
    session: int
    set_number: int
    set_total: int
    number: int
    total: int
    target: str | None = None
    shown: str | None = None
    practice_over: bool = False
    task: str | None = None

    @property
    def role(self) -> Role:
        if self.task:
            return Role.TASK
        return Role.FORGERY if self.target else Role.GENUINE

    def is_in_set_of(self, other: "Step | None") -> bool:
        if other is None or (self.target, self.task) != (other.target, other.task):
            return False
        return self.target is not None or self.set_number == other.set_number


@dataclass(frozen=True, slots=True)
class Draft:
    """A take to pass to `Takes.save`. Saving the same draft again adds nothing.

    Parameters
    ----------
    step : Step
        The step that the take answers.
    pen : Capture or Signature
        The pen data. A signature without its recording is stored as synthetic.
    findings : sequence of Finding
        What the checks found. A fault has the take redone.
    practice : bool
        Whether it is a forger's practice take, which does not count.
    feedback_visible : bool
        Whether the signer could see the live panel.
    paper_frame : int, optional
        The number of the printed frame that was signed in.
    kind : ForgeryKind, optional
        What the forger saw, if not what the protocol says.
    replays : int
        How often the forger replayed the target.
    set_aside : str
        Why the take is not to count, if it is not: it was written unasked, say.

    Examples
    --------
    >>> from sigcap.study.signers import Consent
    >>> from sigcap.study.study import Study
    >>> from sigcap.synthetic import SyntheticSigner
    >>> with Study.open("demo.sigcap") as study:
    ...     step = study.schedule.advance(study.signers.enrol(Consent()).code)
    ...     draft = Draft(step, SyntheticSigner(1).sign(1)[0])
    ...     study.takes.save(draft) == study.takes.save(draft)
    True
    """

    step: Step
    pen: Capture | Signature
    findings: Sequence[Finding] = ()
    practice: bool = False
    feedback_visible: bool = True
    paper_frame: int | None = None
    kind: ForgeryKind | None = None
    replays: int = 0
    set_aside: str = ""
    id: str = field(default_factory=new_id)

    def __post_init__(self) -> None:
        conformed(self.step, Step, "step")
        conformed(self.pen, Capture | Signature, "pen")
        conformed(self.findings, Sequence[Finding], "findings")


@dataclass(frozen=True, slots=True)
class Attempt:
    """A trainee's attempt, to pass to `Takes.save_attempt`.

    Parameters
    ----------
    trainee : str
        The trainee's code.
    pen : Capture or Signature
    kind : ForgeryKind
        What the trainee saw.
    scores : dict of str to float or None
        The attempt's scores by name, such as its closeness.
    target, synthetic_target : str, optional
        The code of the signer who was imitated, or else the name of a synthetic target.
    """

    trainee: str
    pen: Capture | Signature
    kind: ForgeryKind
    scores: dict[str, float | None]
    target: str | None = None
    synthetic_target: str | None = None
    id: str = field(default_factory=new_id)


@dataclass(frozen=True, slots=True)
class Circumstances:
    """The conditions under which a take was made. What does not apply has its default."""

    feedback_visible: bool | None = None
    paper_frame: int | None = None
    shown: str | None = None  # The id of the target's take that was shown.
    replays: int = 0
    practice_takes: int = 0  # At this target, before this take.
    training_attempts: int = 0  # At any target.
    training_on_target: int = 0
    synthetic_target: str | None = None
    scores: dict[str, float | None] = field(default_factory=dict)
    label: str | None = None  # An imported take's id in its source.


@dataclass(frozen=True, slots=True)
class TakeRecord:
    """Everything stored about a take except its pen data.

    Attributes
    ----------
    id : str
        For `Takes.signature` and `Takes.capture`, which give the pen data.
    role : Role
    signer : str or None
        The code of whoever held the pen. None if a data set does not name its forger.
    target : str or None
        The code of the signer who was imitated.
    visit : str or None
        The visit's id. None for an imported take or a trainee's attempt.
    session : int
    made : datetime
        When it was saved, in local time.
    duration : float
        In seconds.
    device : str
    source : Source
    in_mm : bool
        Whether x and y are in millimetres.
    kind : ForgeryKind or None
    circumstances : Circumstances
    status : Status
    reason : str
        Why it was redone or excluded. For a joined part, the id of the whole take.
    findings : tuple of Finding
    answers : mapping of str to OperatorAnswer
        The operator's answers, by the code of the finding.
    note : str
        The operator's latest annotation.
    is_lost : bool
        Whether its signature was damaged, and no backup had it.
    protocol_version : int or None
        The number of the protocol's version that it was made under. None if it was imported.
    rate_hz : float or None
        The device's sampling rate, as measured in this take.
    approved : bool
        Whether a reviewer has approved it, and nothing but its note has changed since.
    task : str or None
        The name of the task, if its role is that.

    Examples
    --------
    >>> from sigcap.study.study import Study
    >>> with Study.open("demo.sigcap", read_only=True) as study:
    ...     take = study.takes.by(study.signers.all()[0].code)[0]
    >>> print(take.role, take.status, take.findings, take.counts)
    genuine kept () True
    """

    id: str
    role: Role
    signer: str | None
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
    answers: Mapping[str, OperatorAnswer]
    note: str
    is_lost: bool = False
    protocol_version: int | None = None
    rate_hz: float | None = None
    approved: bool = False
    task: str | None = None

    @property
    def counts(self) -> bool:
        """Whether it is a genuine take, forgery or task take that was not set aside."""
        is_kept = self.status is Status.KEPT and not self.is_lost
        return is_kept and self.was_collected

    @property
    def was_collected(self) -> bool:
        """Whether it filled a place in a set, even if it has since been lost or excluded."""
        on_review = self.status is Status.EXCLUDED and self.reason != JOIN_UNDONE
        was_kept = self.status is Status.KEPT or on_review
        return was_kept and self.role in (Role.GENUINE, Role.FORGERY, Role.TASK)

    @property
    def open_queries(self) -> list[Finding]:
        """The queries that the operator has yet to answer, if the take counts."""
        queries = (found for found in self.findings if found.severity is Severity.QUERY)
        return [query for query in queries if self.counts and query.code not in self.answers]

    @property
    def awaits_answer(self) -> bool:
        return bool(self.open_queries)

    def is_like(self, other: "TakeRecord | Step") -> bool:
        """Whether both are of one thing: the writer's signature, one target's, or one task."""
        return (self.target, self.task) == (other.target, other.task)

    @classmethod
    def from_row(cls, row: Row) -> "TakeRecord":
        stored = json.loads(row["findings"])
        findings = tuple(
            Finding(found["code"], found["message"], Severity(found["severity"]))
            for found in stored
        )
        answers = {found["code"]: found["answer"] for found in stored if "answer" in found}
        if row["decision"] and not answers:  # Release 0.1.0 kept one answer for the whole take.
            answers = {finding.code: row["decision"] for finding in findings if finding.redo}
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
            ForgeryKind(row["kind"]) if row["kind"] else None,
            Circumstances(**json.loads(row["circumstances"])),
            Status(row["status"]),
            row["reason"],
            findings,
            {code: OperatorAnswer(answer) for code, answer in answers.items()},
            row["note"] or "",
            row["lost"] == "signature",
            protocol_version=row["protocol_version"],
            rate_hz=row["rate_hz"] or None,
            approved=bool(row["approved"]),
            task=row["task"],
        )
