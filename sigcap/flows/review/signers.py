"""The rows of the signers' table, the filters on them, and the list of what needs attention."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from sigcap.engine.menagerie import WRITER_ANIMALS, Animal
from sigcap.engine.profile import CaveatKind, Profile
from sigcap.flows.messages import counted
from sigcap.flows.protocol_words import takes_of
from sigcap.study.overview import Approval, SignerProgress
from sigcap.study.records import TakeRecord


@dataclass(frozen=True, slots=True)
class SignerRow:
    """`warnings` counts the takes with findings. A goal is the protocol's count, if one applies."""

    code: str
    genuine: int
    forgeries: int
    warnings: int
    profile: Profile | None
    genuine_goal: int | None = None
    forgeries_goal: int | None = None
    complete: bool = True
    approval: Approval = field(default_factory=Approval)

    @property
    def animals(self) -> tuple[Animal, ...]:
        return self.profile.animals if self.profile else ()


def _has_animal(animal: Animal) -> Callable[[SignerRow], bool]:
    return lambda row: animal in row.animals


FILTERS: dict[str, Callable[[SignerRow], bool]] = {
    "Everyone": lambda row: True,
    "Incomplete": lambda row: not row.complete,
    "With warnings": lambda row: row.warnings > 0,
    "To be approved": lambda row: row.approval.approved < row.approval.takes,
    "No animal yet": lambda row: not row.animals,
    "Borderline": lambda row: bool(row.profile and row.profile.borderline),
} | {f"{animal.title()}: {animal.meaning}": _has_animal(animal) for animal in WRITER_ANIMALS}


def matching(rows: Iterable[SignerRow], text: str, filter_name: str) -> list[SignerRow]:
    """The rows that pass a filter, and whose code or animals hold each word of `text`."""
    words, passes = text.casefold().split(), FILTERS[filter_name]

    def has_words(row: SignerRow) -> bool:
        names = " ".join((row.code.casefold(), *row.animals))
        return all(word in names for word in words)

    return [row for row in rows if passes(row) and (not words or has_words(row))]


class ConcernKind(StrEnum):
    """Why something needs attention, most urgent first."""

    QUERY = "Open query"
    UNREAD = "Unread file"
    DOUBT = "Doubtful labels"
    DUE = "Due back"
    LEFT_OUT = "Unusable takes"
    SIGNATURES = "Lacks signatures"
    TASKS = "Lacks tasks"
    POOR_FORGERIES = "Poor forgeries"
    FORGERIES = "Lacks forgeries"

    @property
    def urgency(self) -> int:
        return list(ConcernKind).index(self)


_COUNT_CONCERNS = {
    CaveatKind.NO_CATEGORY: ConcernKind.SIGNATURES,
    CaveatKind.NOT_FORGED: ConcernKind.FORGERIES,
}
_QUALITY_CONCERNS = {
    CaveatKind.LEFT_OUT: ConcernKind.LEFT_OUT,
    CaveatKind.POOR_FORGERIES: ConcernKind.POOR_FORGERIES,
}


@dataclass(frozen=True, slots=True)
class Concern:
    """A line in the list of what needs attention. `take` is the id of the take, if it has one."""

    kind: ConcernKind
    code: str
    text: str
    take: str | None = None


def query_concern(take: TakeRecord) -> Concern:
    text = " ".join(finding.observation for finding in take.findings if finding.redo)
    return Concern(ConcernKind.QUERY, take.signer or take.target or "", text, take.id)


def protocol_concerns(person: SignerProgress, today: date) -> Iterator[Concern]:
    """What the protocol still asks of, or for, this person."""
    code, due = person.signer.code, person.due_back
    if due and due <= today:
        yield Concern(ConcernKind.DUE, code, f"Session {person.session + 1} is due since {due}.")
    if due:  # Their next session will supply what is missing.
        return
    if person.genuine_owed:
        yield Concern(
            ConcernKind.SIGNATURES, code, f"Ask them back for {person.genuine_owed} more."
        )
    for task, takes in person.tasks_owed.items():
        yield Concern(ConcernKind.TASKS, code, f"Ask them back for {takes_of(task, takes)}.")
    if owed := person.forgers_owed:
        yield Concern(ConcernKind.FORGERIES, code, f"Needs {counted(owed, 'more forger')}.")


def count_concerns(code: str, profile: Profile) -> Iterator[Concern]:
    """Too few takes for the measures. For writers to whom no protocol applies."""
    yield from _caveat_concerns(code, profile, _COUNT_CONCERNS)


def quality_concerns(code: str, profile: Profile) -> Iterator[Concern]:
    """Unusable takes and poor forgeries."""
    yield from _caveat_concerns(code, profile, _QUALITY_CONCERNS)


def _caveat_concerns(
    code: str, profile: Profile, kinds: dict[CaveatKind, ConcernKind]
) -> Iterator[Concern]:
    for kind, caveat in profile.caveats.items():
        if kind in kinds:
            yield Concern(kinds[kind], code, caveat.sentence)
