"""Saving takes. `take_reading` reads them back, and `take_editing` changes their records."""

import json
from collections.abc import Mapping, Sequence

from sigcap.arguments import checks_arguments
from sigcap.capture.samples import Capture
from sigcap.errors import SigcapError
from sigcap.findings import Finding
from sigcap.signature import Signature
from sigcap.study.assignments import reserve, showable_takes, typical_take
from sigcap.study.records import (
    Attempt,
    Draft,
    Role,
    Status,
    TakeRecord,
    new_id,
)
from sigcap.study.signers import require_open
from sigcap.study.storage.blobs import PackedPen, insert_take
from sigcap.study.storage.database import now
from sigcap.study.storage.tallies import recount
from sigcap.study.take_editing import TakeEditor


class Takes(TakeEditor):
    """The takes of a study, as `study.takes`. None is ever deleted, except by a withdrawal."""

    _prepared: PackedPen | None = None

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
