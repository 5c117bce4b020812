"""One signer's takes as the review shows them, in groups."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from sigcap.corpus import Take, Writer
from sigcap.engine.checks.technical import check_signature
from sigcap.engine.usable import points_and_flaws
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.errors import SigcapError
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature
from sigcap.study.records import Role, Status, TakeRecord
from sigcap.study.study import Study

_NOT_REVIEWED = Role.PRACTICE, Role.TRAINING


class TakeGroup(StrEnum):
    OWN = "Own"
    FORGED = "Forgeries"
    MADE = "As forger"
    SET_ASIDE = "Set aside"


@dataclass(frozen=True, slots=True)
class ReviewedTake:
    """`signature` is None where it is damaged, and `record` for a take in a folder."""

    id: str
    signature: Signature | None
    title: str
    caption: str
    findings: tuple[Finding, ...]
    record: TakeRecord | None = None
    number: int = 0  # In its group, in the order made.

    @property
    def counts(self) -> bool:
        return self.record is None or self.record.counts

    @property
    def is_forgery(self) -> bool:
        return self.record is not None and self.record.role is Role.FORGERY

    @property
    def awaits_approval(self) -> bool:
        return self.record is not None and self.counts and not self.record.approved

    @property
    def has_open_query(self) -> bool:
        return self.record is not None and self.record.awaits_answer

    @property
    def remarks(self) -> list[str]:
        """Why it was set aside, what the checks found, and what the operator said."""
        remarks = [finding.observation for finding in self.findings]
        if record := self.record:
            if record.status is Status.JOINED:
                remarks.insert(0, "A part of a take that was joined after a pause.")
            elif not record.counts:
                remarks.insert(0, f"{record.status.capitalize()}: {record.reason or 'no reason'}.")
            elif record.answers and not record.awaits_answer:
                remarks.append("The operator let it count.")
            if record.note:
                remarks.insert(0, f"Note: {record.note}")
        return remarks


TakeGroups = dict[TakeGroup, list[ReviewedTake]]


def study_takes(study: Study, code: str) -> TakeGroups:
    """A signer's own takes, and the forgeries of and by them. Practice is left out."""
    groups: TakeGroups = {group: [] for group in TakeGroup}
    for record in (*study.takes.by(code), *study.takes.imitating(code)):
        if record.role not in _NOT_REVIEWED:
            group = TakeGroup.FORGED if record.target == code else TakeGroup.MADE
            group = group if record.target else TakeGroup.OWN
            take = _read(study, record, code)
            groups[group if take.counts else TakeGroup.SET_ASIDE].append(take)
    groups |= _note_unusable(groups[TakeGroup.OWN], groups[TakeGroup.FORGED])
    return {group: _numbered(takes) for group, takes in groups.items()}


def takes_to_approve(study: Study, code: str) -> list[ReviewedTake]:
    """A signer's own takes and the forgeries of them, with any that a reviewer has excluded."""

    def shown(records: Iterable[TakeRecord]) -> list[ReviewedTake]:
        return [
            _read(study, record, code)
            for record in records
            if record.was_collected and not record.is_lost
        ]

    own = (record for record in study.takes.by(code) if not record.target)
    groups = _note_unusable(shown(own), shown(study.takes.imitating(code)))
    return [take for takes in groups.values() for take in _numbered(takes)]


def folder_takes(writer: Writer) -> TakeGroups:
    def reviewed(take: Take, title: str) -> ReviewedTake:
        found = tuple(check_signature(take.signature))
        return ReviewedTake(take.id, take.signature, title, _caption(take, take.id), found)

    own = [reviewed(take, "Own signature") for take in writer.genuine_takes]
    forged = [reviewed(take, _forgery_title(take.forger)) for take in writer.forged_takes]
    return {group: _numbered(takes) for group, takes in _note_unusable(own, forged).items()}


def _read(study: Study, record: TakeRecord, code: str) -> ReviewedTake:
    """A take as it is shown among those of the signer `code`."""
    if record.target:
        is_of_them = record.target == code
        title = _forgery_title(record.signer) if is_of_them else f"Forgery of {record.target}"
    else:
        title = f"Task: {record.task}" if record.task else "Own signature"
    try:
        signature, findings = study.takes.signature(record.id), record.findings
    except SigcapError as error:  # Still listed, so that it can be excluded.
        signature, findings = None, (Finding("damaged", str(error), Severity.FAULT),)
    origin = f"{record.made:%Y-%m-%d %H:%M}" if record.visit else record.circumstances.label
    return ReviewedTake(record.id, signature, title, _caption(record, origin), findings, record)


def _numbered(takes: list[ReviewedTake]) -> list[ReviewedTake]:
    return [replace(take, number=number) for number, take in enumerate(takes, 1)]


def _forgery_title(forger: str | None) -> str:
    return f"Forgery by {forger}" if forger else "Forgery"


def _caption(take: Take | TakeRecord, origin: str | None) -> str:
    source = take.source if take.source in ("mouse", "synthetic") else None
    parts = origin, f"session {take.session}", take.kind, take.device, source
    return " · ".join(dict.fromkeys(filter(None, parts)))


def _note_unusable(own: list[ReviewedTake], forged: list[ReviewedTake]) -> TakeGroups:
    """Add a note to each take that the measures leave out."""
    genuine = UsableSignatures.of_usable(list(_measured(own).values()))
    return {
        TakeGroup.OWN: _note_flaws(own),
        TakeGroup.FORGED: _note_flaws(forged, genuine.duration),
    }


def _measured(takes: list[ReviewedTake]) -> dict[str, Signature]:
    return {
        take.id: take.signature
        for take in takes
        if take.counts and take.signature is not None and not (take.record and take.record.task)
    }


def _note_flaws(
    takes: list[ReviewedTake], genuine_duration_s: float = math.inf
) -> list[ReviewedTake]:
    signatures = _measured(takes)
    _, flaws = points_and_flaws(list(signatures.values()), genuine_duration_s)
    notes = {
        take_id: Finding(flaw, f"Left out of the measures as {flaw.description}.", Severity.NOTE)
        for take_id, flaw in zip(signatures, flaws, strict=True)
        if flaw
    }
    return [
        replace(take, findings=(*take.findings, notes[take.id])) if take.id in notes else take
        for take in takes
    ]
