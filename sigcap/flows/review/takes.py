"""One signer's takes as the review shows them, in groups."""

from dataclasses import dataclass, replace
from enum import StrEnum

from sigcap.corpus import Take, Writer
from sigcap.engine.checks.technical import check_signature
from sigcap.engine.usable import flaws
from sigcap.errors import SigcapError
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature
from sigcap.study.records import Role, Status, TakeRecord
from sigcap.study.study import Study


class TakeGroup(StrEnum):
    OWN = "Own"
    FORGED = "Forgeries of them"
    MADE = "Forgeries by them"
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

    @property
    def counts(self) -> bool:
        return self.record is None or self.record.counts

    @property
    def has_open_query(self) -> bool:
        return self.record is not None and self.record.awaits_answer

    @property
    def remarks(self) -> list[str]:
        """Why it was set aside, what the checks found, and what the operator said."""
        remarks = [finding.message for finding in self.findings]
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
    """A signer's genuine takes, and the forgeries of and by them. Practice is left out."""
    groups: TakeGroups = {group: [] for group in TakeGroup}
    for record in (*study.takes.by(code), *study.takes.imitating(code)):
        if record.role is Role.GENUINE:
            group, title = TakeGroup.OWN, "Own signature"
        elif record.role is not Role.FORGERY:
            continue
        elif record.target == code:
            group, title = TakeGroup.FORGED, _forgery_title(record.signer)
        else:
            group, title = TakeGroup.MADE, f"Forgery of {record.target}"
        try:
            signature, findings = study.takes.signature(record.id), record.findings
        except SigcapError as error:  # Still listed, so that it can be excluded.
            signature, findings = None, (Finding("damaged", str(error), Severity.FAULT),)
        origin = f"{record.made:%Y-%m-%d %H:%M}" if record.visit else record.circumstances.label
        caption = _caption(record, origin)
        take = ReviewedTake(record.id, signature, title, caption, findings, record)
        groups[group if record.counts else TakeGroup.SET_ASIDE].append(take)
    return groups | {
        group: _note_unusable(groups[group]) for group in (TakeGroup.OWN, TakeGroup.FORGED)
    }


def folder_takes(writer: Writer) -> TakeGroups:
    def reviewed(take: Take, title: str) -> ReviewedTake:
        found = tuple(check_signature(take.signature))
        return ReviewedTake(take.id, take.signature, title, _caption(take, take.id), found)

    own = [reviewed(take, "Own signature") for take in writer.genuine_takes]
    forged = [reviewed(take, _forgery_title(take.forger)) for take in writer.forged_takes]
    return {TakeGroup.OWN: _note_unusable(own), TakeGroup.FORGED: _note_unusable(forged)}


def _forgery_title(forger: str | None) -> str:
    return f"Forgery by {forger}" if forger else "Forgery"


def _caption(take: Take | TakeRecord, origin: str | None) -> str:
    source = take.source if take.source in ("mouse", "synthetic") else None
    parts = origin, f"session {take.session}", take.kind, take.device, source
    return " · ".join(dict.fromkeys(filter(None, parts)))


def _note_unusable(takes: list[ReviewedTake]) -> list[ReviewedTake]:
    """Add a note to each take that the writer model leaves out."""
    signatures = {take.id: take.signature for take in takes if take.signature is not None}
    notes = {
        take_id: Finding(flaw, f"Left out of the measures as {flaw.description}.", Severity.NOTE)
        for take_id, flaw in zip(signatures, flaws(list(signatures.values())), strict=True)
        if flaw
    }
    return [
        replace(take, findings=(*take.findings, notes[take.id])) if take.id in notes else take
        for take in takes
    ]
