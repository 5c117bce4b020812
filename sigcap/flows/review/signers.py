"""The rows of the signers' table, the filters on them, and the list of what needs attention."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from sigcap.engine.menagerie import Animal
from sigcap.engine.profile import CaveatKind, Profile
from sigcap.flows.study_words import counted
from sigcap.study.overview import SignerProgress
from sigcap.study.records import TakeRecord


@dataclass(frozen=True, slots=True)
class SignerRow:
    """`warnings` counts the takes with findings. A goal is None where no protocol asks for more."""

    code: str
    genuine: int
    forgeries: int
    warnings: int
    profile: Profile | None
    genuine_goal: int | None = None
    forgeries_goal: int | None = None
    complete: bool = True

    @property
    def animals(self) -> tuple[Animal, ...]:
        return self.profile.animals if self.profile else ()


def _is_a(animal: Animal) -> Callable[[SignerRow], bool]:
    return lambda row: animal in row.animals


FILTERS: dict[str, Callable[[SignerRow], bool]] = {
    "Everyone": lambda row: True,
    "Incomplete": lambda row: not row.complete,
    "With warnings": lambda row: row.warnings > 0,
    "No animal yet": lambda row: not row.animals,
    "Borderline": lambda row: bool(row.profile and row.profile.borderline),
} | {
    f"{animal.title()}: {animal.meaning}": _is_a(animal)
    for animal in Animal
    if animal is not Animal.WOLF
}


def matching(rows: Iterable[SignerRow], text: str, filter_name: str) -> list[SignerRow]:
    """The rows that pass a filter, and whose code or animals hold each word of `text`."""
    words, passes = text.casefold().split(), FILTERS[filter_name]

    def is_named(row: SignerRow) -> bool:
        names = " ".join((row.code.casefold(), *row.animals))
        return all(word in names for word in words)

    return [row for row in rows if passes(row) and (not words or is_named(row))]


class ConcernKind(StrEnum):
    """The most urgent first."""

    QUERY = "Open query"
    UNREAD = "Unread file"
    DUE = "Due back"
    LEFT_OUT = "Unusable takes"
    SIGNATURES = "Lacks signatures"
    POOR_FORGERIES = "Poor forgeries"
    FORGERIES = "Lacks forgeries"

    @property
    def urgency(self) -> int:
        return list(ConcernKind).index(self)


_COUNT_CAVEATS = {
    CaveatKind.NO_CATEGORY: ConcernKind.SIGNATURES,
    CaveatKind.NOT_FORGED: ConcernKind.FORGERIES,
}
_QUALITY_CAVEATS = {
    CaveatKind.LEFT_OUT: ConcernKind.LEFT_OUT,
    CaveatKind.POOR_FORGERIES: ConcernKind.POOR_FORGERIES,
}


@dataclass(frozen=True, slots=True)
class Concern:
    topic: ConcernKind
    code: str
    text: str
    take: str | None = None


def query_concern(take: TakeRecord) -> Concern:
    text = " ".join(finding.message for finding in take.findings if finding.redo)
    return Concern(ConcernKind.QUERY, take.signer or take.target or "", text, take.id)


def protocol_concerns(standing: SignerProgress, today: date) -> Iterator[Concern]:
    code, due = standing.signer.code, standing.due_back
    if due and due <= today:
        yield Concern(ConcernKind.DUE, code, f"Session {standing.session + 1} is due since {due}.")
    if due:  # What they lack is to come with their next session.
        return
    if standing.genuine_owed:
        yield Concern(
            ConcernKind.SIGNATURES, code, f"Ask them back for {standing.genuine_owed} more."
        )
    if owed := standing.forgers_owed:
        yield Concern(ConcernKind.FORGERIES, code, f"Needs {counted(owed, 'more forger')}.")


def count_concerns(code: str, profile: Profile) -> Iterator[Concern]:
    """Where there is no protocol, a writer lacks only what the measures need."""
    yield from _caveat_concerns(code, profile, _COUNT_CAVEATS)


def quality_concerns(code: str, profile: Profile) -> Iterator[Concern]:
    yield from _caveat_concerns(code, profile, _QUALITY_CAVEATS)


def _caveat_concerns(
    code: str, profile: Profile, kinds: dict[CaveatKind, ConcernKind]
) -> Iterator[Concern]:
    for kind, caveat in profile.caveats.items():
        if kind in kinds:
            yield Concern(kinds[kind], code, caveat.sentence)
