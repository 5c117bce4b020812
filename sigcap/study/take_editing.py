"""Changing a saved take: its findings, and what an operator or a reviewer decides about it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import cast

from sigcap.errors import SigcapError
from sigcap.findings import Finding, Severity, faults, gravest
from sigcap.study.records import (
    Circumstances,
    OperatorAnswer,
    Role,
    Status,
    TakeRecord,
)
from sigcap.study.storage.tallies import recount
from sigcap.study.take_reading import TakeReader

_PIECE_CANNOT_COUNT = "This take is a piece of a joined one, and cannot count."


class TakeEditor(TakeReader):
    """The part of `study.takes` that changes a take's record. Its pen data never changes."""

    def set_findings(self, take_id: str, findings: Sequence[Finding]) -> TakeRecord:
        """Replace a take's findings. A fault has it redone, unless the operator overruled it."""
        with self._store.transaction():
            take = self.get(take_id)
            columns = _finding_columns(findings, take.answers)
            faults = [
                finding.code
                for finding in findings
                if finding.severity is Severity.FAULT and finding.code not in take.answers
            ]
            if faults and take.status is Status.KEPT:
                columns |= {"status": Status.REDONE, "reason": f"fault: {', '.join(faults)}"}
            return self._change(take_id, None, **columns)

    def answer(self, take_id: str, answer: OperatorAnswer, code: str | None = None) -> TakeRecord:
        """Answer the finding with this code, or else all of the take's faults and queries.

        Agreeing has the take redone. Overruling lets it count, if nothing else is against it.
        """
        take = self.get(take_id)
        codes = [found.code for found in take.findings if found.redo and code in (None, found.code)]
        columns = _finding_columns(take.findings, {**take.answers, **dict.fromkeys(codes, answer)})
        if answer is OperatorAnswer.AGREED and take.status is Status.KEPT:
            columns |= {"status": Status.REDONE, "reason": f"query: {', '.join(codes)}"}
        elif answer is OperatorAnswer.OVERRULED and take.status is Status.REDONE and not code:
            self._require_may_count(take)
            columns |= {"status": Status.KEPT, "reason": ""}
        return self._change(take_id, answer, **columns)

    def redo(self, take_id: str, reason: str) -> TakeRecord:
        """Set a take aside during a visit, so that the schedule asks for it again."""
        return self._change(take_id, "redone", status=Status.REDONE, reason=reason)

    def exclude(self, take_id: str, reason: str) -> TakeRecord:
        """Set a take aside on review. It stays in the study and can be restored."""
        return self._change(take_id, "excluded", status=Status.EXCLUDED, reason=reason)

    def restore(self, take_id: str, role: Role | None = None) -> TakeRecord:
        """Let a take count, overruling its faults and the queries that were agreed with.

        A query that was never answered is then asked. `role` makes a practice take count as a
        forgery, or as a genuine take of whoever wrote it.
        """
        take = self.get(take_id)
        take = replace(take, role=role or take.role)
        if take.role is Role.GENUINE and take.target:
            seen = take.circumstances
            own = Circumstances(seen.feedback_visible, seen.paper_frame)
            take = replace(take, target=None, kind=None, circumstances=own, findings=_faults(take))
        overruled = [*take.answers, *(fault.code for fault in _faults(take))]
        answers = dict.fromkeys(overruled, OperatorAnswer.OVERRULED)
        if take.status is Status.JOINED:
            raise SigcapError(_PIECE_CANNOT_COUNT)
        return self._rewrite(
            replace(take, status=Status.KEPT, reason="", answers=answers), "restored"
        )

    def revert(self, earlier: TakeRecord) -> TakeRecord:
        """Undo what was done to a take since `earlier` was read. Later findings stay."""
        known = {finding.code for finding in earlier.findings}
        later = [found for found in self.get(earlier.id).findings if found.code not in known]
        return self._rewrite(replace(earlier, findings=(*earlier.findings, *later)), "undone")

    def annotate(self, take_id: str, note: str) -> TakeRecord:
        """Replace a take's note. Earlier notes stay in its history."""
        with self._store.transaction():
            self._store.record_event(self.get(take_id).id, "annotated", note)
            return self.get(take_id)

    def approve(self, take_ids: Sequence[str], approved: bool = True) -> None:
        """Give or take back a reviewer's approval. Any later change to a take ends it."""
        store = self._store
        with store.transaction():
            for take in map(self.get, take_ids):
                if take.approved == approved:
                    continue
                if approved:
                    # Not counted as a change, so that a merge prefers what another copy has
                    # done to the take, such as excluding it.
                    store.run("UPDATE takes SET approved = 1 WHERE id = ?", take.id)
                else:
                    store.update("takes", take.id, approved=False)
                store.record_event(take.id, "approved" if approved else "approval taken back")

    def _rewrite(self, take: TakeRecord, action: str) -> TakeRecord:
        """Store everything about `take` that an operator can change."""
        if take.counts:
            self._require_may_count(take)
        return self._update(
            take.id,
            action,
            role=take.role,
            target=self._signers.get(take.target).id if take.target else None,
            kind=take.kind,
            circumstances=json.dumps(asdict(take.circumstances)),
            status=take.status,
            reason=take.reason,
            **_finding_columns(take.findings, take.answers),
        )

    def _require_may_count(self, take: TakeRecord) -> None:
        if take.target and take.target == take.signer:
            raise SigcapError("This forgery is by its own target, and cannot count.")
        if take.role is Role.FORGERY and take.visit:
            self._permitting_target_id(take.target, "forged", "being forged")

    def _change(self, take_id: str, action: str | None, **columns: object) -> TakeRecord:
        if self.get(take_id).status is Status.JOINED and "status" in columns:
            raise SigcapError(_PIECE_CANNOT_COUNT)
        return self._update(take_id, action, **columns)

    def _update(self, take_id: str, action: str | None, **columns: object) -> TakeRecord:
        """Update a take's columns and the tallies, and add `action` to its history if given."""
        store = self._store
        with store.transaction():
            before = store.rows("SELECT * FROM takes WHERE id = ?", take_id)[0]
            if any(columns.get(name, before[name]) != before[name] for name in ("role", "target")):
                columns["refiled"] = before["refiled"] + 1
            if any(value != before[name] for name, value in columns.items()):
                columns["approved"] = False
            store.update("takes", take_id, **columns)
            if action:
                store.record_event(take_id, action, str(columns.get("reason", "")))
            recount(
                store, before["signer"], before["target"], cast(str | None, columns.get("target"))
            )
            return self.get(take_id)

    def _permitting_target_id(self, code: str | None, permission: str, wording: str) -> str | None:
        if code is None:
            return None
        target = self._signers.get(code)
        if not (target.consent and getattr(target.consent, permission)):
            raise SigcapError(f"{target.code} has not consented to {wording}.")
        return target.id


def _faults(take: TakeRecord) -> tuple[Finding, ...]:
    return tuple(faults(take.findings))


def _finding_columns(
    findings: Sequence[Finding], answers: Mapping[str, OperatorAnswer]
) -> dict[str, object]:
    """The findings with their answers, and the two columns that sum them up for SQL."""
    given = {answers[finding.code] for finding in findings if finding.code in answers}
    is_open = any(
        finding.severity is Severity.QUERY and finding.code not in answers for finding in findings
    )
    decision = OperatorAnswer.OVERRULED if given and not is_open else None
    if OperatorAnswer.AGREED in given:
        decision = OperatorAnswer.AGREED
    stored = [
        asdict(finding) | ({"answer": answers[finding.code]} if finding.code in answers else {})
        for finding in findings
    ]
    severity = worst.severity if (worst := gravest(findings)) else None
    return {"findings": json.dumps(stored), "severity": severity, "decision": decision}
