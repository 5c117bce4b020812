"""The cells of an export's tables that only a study can fill."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

from sigcap.exchange.columns import (
    APPROVED,
    NOT_REVIEWED,
    OPEN_QUERY,
    OPERATOR_COLUMN,
    STUDY_COLUMNS,
    Cells,
    ColumnSpec,
    reply_column,
)
from sigcap.exchange.provenance import Provenance
from sigcap.study.overview import VisitRecord
from sigcap.study.records import Role, TakeRecord
from sigcap.study.signers import Signer


class _Slot(NamedTuple):
    """Where in someone's visits a take was made."""

    record: VisitRecord
    visit: int
    set: int
    place: int


class StudyCells:
    """Reads the records of all the takes that `provenance` includes. The study must stay open."""

    def __init__(self, provenance: Provenance) -> None:
        self._study = study = provenance.study
        self._provenance, self._is_internal = provenance, provenance.internal
        self._includes = provenance.includes
        self._protocols = {version.number: version.protocol for version in provenance.versions}
        self._takes = {
            take.id: take for take in filter(self._includes, study.takes.intact_by(None))
        }
        self._slots: dict[str, _Slot] = {}
        self._read_people: dict[str, tuple[Signer, Mapping[str, object]]] = {}
        for signer in provenance.people.values():
            self._read(signer)
        self._replies = {
            name: reply_column(name, question)
            for name, question in study.all_questions().items()
            if self._is_internal or question.publishable
        }

    @property
    def take_columns(self) -> tuple[ColumnSpec, ...]:
        return (*STUDY_COLUMNS, OPERATOR_COLUMN) if self._is_internal else STUDY_COLUMNS

    @property
    def reply_columns(self) -> tuple[ColumnSpec, ...]:
        return tuple(self._replies.values())

    def person_cells(self, code: str) -> Cells:
        if code not in self._read_people:  # They came meanwhile.
            self._read(self._study.signers.get(code))
        signer, replies = self._read_people[code]
        told = {column.name: replies.get(name) for name, column in self._replies.items()}
        return asdict(signer.details) | told

    def take_cells(self, take_id: str) -> Cells:
        """The cells of `take_columns`, but for the pressure levels, which are in the pen data."""
        if take_id not in self._takes and (code := self._study.takes.get(take_id).signer):
            self._read(self._study.signers.get(code))  # It was saved meanwhile.
        take = self._takes.get(take_id) or self._study.takes.get(take_id)
        cells = {
            "task": take.task,
            "protocol": take.protocol_version,
            "findings": " ".join(finding.code for finding in take.findings),
            "answers": " ".join(f"{code}:{answer}" for code, answer in take.answers.items()),
            "review": _review_status(take),
            "rate_hz": take.rate_hz and round(take.rate_hz, 1),
        }
        return cells | self._visit_cells(take) | self._circumstance_cells(take)

    def _visit_cells(self, take: TakeRecord) -> Cells:
        if (slot := self._slots.get(take.id)) is None:
            return {}
        return {
            "day": (take.made.date() - self._provenance.first_day).days,
            "visit": slot.visit,
            "set": slot.set,
            "place": slot.place,
            "station": slot.record.station,
            "language": slot.record.language,
            "operator": slot.record.operator if self._is_internal else None,
        }

    def _circumstance_cells(self, take: TakeRecord) -> Cells:
        seen = take.circumstances
        if seen.feedback_visible is None:  # It came from files, which do not say.
            return {}
        cells: Cells = {"feedback": int(seen.feedback_visible)}
        if take.role is Role.FORGERY:
            # What was shown may since have been set aside, or have turned out to be another's.
            cells |= {
                "shown": seen.shown if seen.shown in self._takes else None,
                "replays": seen.replays,
                "practice_takes": seen.practice_takes,
                "training_attempts": seen.training_attempts,
                "training_on_target": seen.training_on_target,
            }
        return cells

    def _read(self, signer: Signer) -> None:
        """Read a person's replies, and the takes for which they held the pen."""
        self._read_people[signer.code] = signer, self._study.signers.replies(signer.code)
        by_visit = defaultdict[str | None, list[TakeRecord]](list)
        for take in self._study.takes.intact_by(signer.code):
            by_visit[take.visit].append(take)
            if self._includes(take):
                self._takes[take.id] = take
        visits = [
            visit
            for visit in self._study.overview.visits(signer)
            if any(map(self._includes, by_visit[visit.id]))
        ]
        for visit_number, visit in enumerate(visits, 1):
            included = (list(filter(self._includes, run)) for run in self._sets(by_visit[visit.id]))
            sets = enumerate(filter(None, included), 1)
            numbered = ((set_number, take) for set_number, run in sets for take in run)
            for place, (set_number, take) in enumerate(numbered, 1):
                self._slots[take.id] = _Slot(visit, visit_number, set_number, place)

    def _sets(self, takes: Sequence[TakeRecord]) -> Iterator[list[TakeRecord]]:
        """A visit's takes in sets. One that a reviewer excluded had its place in a set too."""
        run: list[TakeRecord] = []
        for take in (take for take in takes if take.was_collected):
            protocol = self._protocols.get(take.protocol_version or 0) or self._study.protocol
            is_full = len(run) >= protocol.takes_in_set(take.task or take.role)
            if run and (is_full or not take.is_like(run[0])):
                yield run
                run = []
            run.append(take)
        yield run


def _review_status(take: TakeRecord) -> str:
    if take.awaits_answer:
        return OPEN_QUERY
    return APPROVED if take.approved else NOT_REVIEWED
