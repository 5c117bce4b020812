"""Saving takes, reading them back, and the operator's changes to them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import cast

from sigcap.arguments import checks_arguments
from sigcap.capture.samples import Capture
from sigcap.errors import SigcapError
from sigcap.findings import Finding, Severity, gravest
from sigcap.signature import Signature
from sigcap.study.assignments import reserve, showable_takes, typical_take
from sigcap.study.records import (
    Attempt,
    Circumstances,
    Draft,
    OperatorAnswer,
    Role,
    Status,
    TakeRecord,
    new_id,
)
from sigcap.study.signers import Signers, require_open
from sigcap.study.storage.blobs import PackedPen, insert_take, read_capture, read_signature
from sigcap.study.storage.database import local_time, now
from sigcap.study.storage.rules import (
    AWAITS_ANSWER,
    COUNTED_FORGERY,
    COUNTED_GENUINE,
    COUNTED_TASK,
    READABLE,
    SOUND_GENUINE,
    TAKE_ORDER,
)
from sigcap.study.storage.store import Store
from sigcap.study.storage.tables import layouts
from sigcap.study.storage.tallies import recount
from sigcap.study.versions import NUMBERED_VERSIONS

_PIECE_CANNOT_COUNT = "This take is a piece of a joined one, and cannot count."


class Takes:
    """The takes of a study, as `study.takes`. None is ever deleted, except by a withdrawal."""

    def __init__(self, store: Store, signers: Signers) -> None:
        self._store = store
        self._signers = signers
        self._prepared: PackedPen | None = None

    @checks_arguments
    def save(self, draft: Draft) -> TakeRecord:
        """Store a take. It is on the disk when this returns, or when the open transaction ends.

        Parameters
        ----------
        draft : Draft

        Returns
        -------
        TakeRecord

        Raises
        ------
        StorageError
            If the file cannot be written. Nothing is stored: retry with the same draft.
        SigcapError
            If the collection is closed, a consent is missing, or a mouse is not allowed.

        Examples
        --------
        >>> from sigcap.study.signers import Consent
        >>> from sigcap.study.study import Study
        >>> from sigcap.synthetic import SyntheticSigner
        >>> with Study.open("demo.sigcap") as study:
        ...     step = study.schedule.advance(study.signers.enrol(Consent()).code)
        ...     study.takes.save(Draft(step, SyntheticSigner(1).sign(1)[0])).counts
        True
        """
        store, step = self._store, draft.step
        with store.transaction():
            if self._is_saved(draft.id):
                return self.get(draft.id)
            require_open(store)
            signer = self._signers.consenting(step.signer).id
            target = self._permitting_target_id(step.target, "forged", "being forged")
            if target == signer:
                raise SigcapError(f"{step.signer} cannot forge their own signature.")
            circumstances: dict[str, object] = {
                "feedback_visible": draft.feedback_visible,
                "paper_frame": draft.paper_frame,
            }
            if target:
                if not draft.set_aside:
                    reserve(store, signer, target, step.session, step.shown)
                circumstances |= {"shown": step.shown, "replays": draft.replays}
                circumstances |= self._practice_counts(signer, target)
            self._insert(
                draft.id,
                draft.pen,
                circumstances,
                role=Role.PRACTICE if draft.practice else step.role,
                signer=signer,
                target=target,
                task=step.task,
                visit=step.visit,
                session=step.session,
                kind=(draft.kind or store.protocol.forger_sees) if target else None,
                status=Status.REDONE if draft.set_aside else Status.KEPT,
                reason=draft.set_aside,
            )
            if draft.findings:
                return self.set_findings(draft.id, draft.findings)
            recount(store, signer, target)
            return self.get(draft.id)

    def prepare(self, draft: Draft) -> None:
        """Do the part of `save` that needs no file, in case this is the next take to be saved."""
        self._prepared = PackedPen.of(draft.pen)

    def join(
        self,
        pieces: Sequence[str],
        whole: Capture,
        findings: Sequence[Finding],
        set_aside: str = "",
    ) -> TakeRecord:
        """Store `whole` in the place and role of the first of its pieces, which stop counting."""
        store, whole_id = self._store, new_id()
        with store.transaction():
            first = store.rows("SELECT * FROM takes WHERE id = ?", self.get(pieces[0]).id)[0]
            shared = "position", "role", "signer", "target", "task", "visit", "session", "kind"
            self._insert(
                whole_id,
                whole,
                json.loads(first["circumstances"]),
                status=Status.REDONE if set_aside else Status.KEPT,
                reason=set_aside,
                **{column: first[column] for column in shared},
            )
            for piece in pieces:
                self._change(piece, "joined", status=Status.JOINED, reason=whole_id)
            return self.set_findings(whole_id, findings)

    def save_attempt(self, attempt: Attempt) -> TakeRecord:
        """Store a training attempt, which never counts as a forgery of the protocol."""
        with self._store.transaction():
            if not self._is_saved(attempt.id):
                person = self._signers.get(attempt.trainee)
                if person.consent or self._signers.is_minor(person.code):
                    self._signers.consenting(person.code)
                trainee = person.id
                target = self._permitting_target_id(
                    attempt.target, "training", "being a training target"
                )
                showable = showable_takes(self._store, target) if target else []
                self._insert(
                    attempt.id,
                    attempt.pen,
                    {
                        "synthetic_target": attempt.synthetic_target,
                        "scores": attempt.scores,
                        "shown": typical_take(self._store, showable) if showable else None,
                    },
                    role=Role.TRAINING,
                    signer=trainee,
                    target=target,
                    session=1,
                    kind=attempt.kind,
                )
            return self.get(attempt.id)

    def get(self, take_id: str) -> TakeRecord:
        records = self._select("takes.id = ?", take_id)
        if not records:
            raise SigcapError(f"This study has no take {take_id}.")
        return records[0]

    def by(self, code: str) -> list[TakeRecord]:
        """List every take that a person wrote, in any role and status.

        Parameters
        ----------
        code : str

        Returns
        -------
        list of TakeRecord
            In the order made.

        Examples
        --------
        >>> from sigcap.study.study import Study
        >>> with Study.open("demo.sigcap", read_only=True) as study:
        ...     takes = study.takes.by(study.signers.all()[1].code)
        >>> len(takes), sum(take.role == "forgery" for take in takes)
        (30, 5)
        """
        return self._select("signer = ?", self._signers.get(code).id)

    def imitating(self, code: str) -> list[TakeRecord]:
        """All forgeries, practice takes and training attempts of this person's signature."""
        return self._select("target = ?", self._signers.get(code).id)

    def intact_by(self, code: str | None) -> list[TakeRecord]:
        """As `by`, less any damaged record. With None, the forgeries that name no forger."""
        person = None if code is None else self._signers.get(code).id
        return self._select(f"signer IS ? AND {layouts()['takes'].is_sound}", person)

    def has_damaged_task(self) -> bool:
        """Whether the record of a task's take is damaged. A corpus reports those of signatures."""
        query = f"SELECT 1 FROM takes WHERE task NOT NULL AND NOT {layouts()['takes'].is_sound}"
        return bool(self._store.value(query))

    def counted(self, code: str) -> tuple[list[str], list[str]]:
        """The ids of this person's counted genuine takes, and of the counted forgeries of them."""
        rows = self._store.rows(
            f"SELECT id, target FROM takes WHERE (signer = ?1 AND {COUNTED_GENUINE}"
            f" OR target = ?1 AND {COUNTED_FORGERY}) AND {READABLE} ORDER BY {TAKE_ORDER}",
            self._signers.get(code).id,
        )
        genuine = [row["id"] for row in rows if not row["target"]]
        return genuine, [row["id"] for row in rows if row["target"]]

    def of_tasks(self, code: str) -> list[TakeRecord]:
        """This person's counted task takes, in the order made. Each has its `task`."""
        return self._select(f"signer = ? AND {COUNTED_TASK}", self._signers.get(code).id)

    def references(self, code: str) -> list[str]:
        """The ids of the genuine takes that others are compared with: those never in doubt."""
        query = f"SELECT id FROM takes WHERE signer = ? AND {SOUND_GENUINE} AND {READABLE}"
        return self._store.column(f"{query} ORDER BY {TAKE_ORDER}", self._signers.get(code).id)

    def attempts(self, trainee: str) -> list[TakeRecord]:
        """A trainee's attempts, in the order made."""
        return self._select("signer = ? AND role = 'training'", self._signers.get(trainee).id)

    def open_queries(self) -> list[TakeRecord]:
        """The counted takes with a query that the operator has not answered."""
        return self._select(AWAITS_ANSWER)

    @checks_arguments
    def signature(self, take_id: str) -> Signature:
        """Read a take's signature.

        Parameters
        ----------
        take_id : str

        Returns
        -------
        Signature
            At 100 Hz, exactly as it was saved.

        Raises
        ------
        SigcapError
            If the take's pen data is missing or damaged.

        Examples
        --------
        >>> from sigcap.study.study import Study
        >>> with Study.open("demo.sigcap", read_only=True) as study:
        ...     take = study.takes.by(study.signers.all()[0].code)[0]
        ...     study.takes.signature(take.id).duration == take.duration
        True
        """
        return read_signature(self._store, take_id)

    def typical(self, code: str) -> str:
        """The id of the genuine take that a forger would be shown."""
        showable = showable_takes(self._store, self._signers.get(code).id)
        if not showable:
            raise SigcapError(f"{code} has no unflagged signature to show.")
        return typical_take(self._store, showable)

    @checks_arguments
    def capture(self, take_id: str) -> Capture | None:
        """A take's recording and signature; None if it has no raw samples, as after an import."""
        return read_capture(self._store, take_id)

    def history(self, take_id: str) -> list[tuple[datetime, str]]:
        """What was done to a take after it was saved, and when."""
        rows = self._store.rows(
            "SELECT * FROM events WHERE take = ? ORDER BY position, id", take_id
        )
        return [
            (local_time(row["time"]), f"{row['action']}: {row['detail']}".rstrip(": "))
            for row in rows
        ]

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

    def _select(self, condition: str, *parameters: object) -> list[TakeRecord]:
        rows = self._store.rows(
            "SELECT takes.*, writer.code AS signer_code, imitated.code AS target_code, ("
            "  SELECT detail FROM events WHERE take = takes.id AND action = 'annotated'"
            "  ORDER BY events.position DESC, events.id DESC) AS note, protocol_version FROM takes"
            f" LEFT JOIN {NUMBERED_VERSIONS} ON protocol_id = protocol"
            " LEFT JOIN signers AS writer ON writer.id = signer"
            " LEFT JOIN signers AS imitated ON imitated.id = target"
            f" WHERE {condition} ORDER BY {TAKE_ORDER}",
            *parameters,
        )
        with self._store.decoding():
            return [TakeRecord.from_row(row) for row in rows]

    def _is_saved(self, take_id: str) -> bool:
        return bool(self._store.value("SELECT 1 FROM takes WHERE id = ?", take_id))

    def _insert(
        self,
        take_id: str,
        pen: Capture | Signature,
        circumstances: Mapping[str, object],
        **columns: object,
    ) -> None:
        store = self._store
        columns = {"position": store.next_position("takes")} | columns
        stored = json.dumps(circumstances, default=float)
        protocol = store.setting("protocol")
        prepared, self._prepared = self._prepared, None
        packed = prepared if prepared and prepared.pen is pen else PackedPen.of(pen)
        insert_take(
            store, take_id, packed, made=now(), protocol=protocol, circumstances=stored, **columns
        )

    def _permitting_target_id(self, code: str | None, permission: str, wording: str) -> str | None:
        if code is None:
            return None
        target = self._signers.get(code)
        if not (target.consent and getattr(target.consent, permission)):
            raise SigcapError(f"{target.code} has not consented to {wording}.")
        return target.id

    def _practice_counts(self, forger: str, target: str) -> dict[str, object]:
        """How much the forger has practised and trained so far, as fields of `Circumstances`."""
        row = self._store.rows(
            "SELECT"
            " count(*) FILTER (WHERE role = 'practice' AND target = ?2 AND status != 'joined')"
            " AS practice_takes, count(*) FILTER (WHERE is_attempt) AS training_attempts,"
            " count(*) FILTER (WHERE is_attempt AND target = ?2) AS training_on_target"
            " FROM (SELECT *, role = 'training' AND status = 'kept' AS is_attempt FROM takes"
            " WHERE signer = ?1)",
            forger,
            target,
        )[0]
        return dict(row)


def _faults(take: TakeRecord) -> tuple[Finding, ...]:
    return tuple(finding for finding in take.findings if finding.severity is Severity.FAULT)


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
