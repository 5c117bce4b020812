"""Where each signer stands in the protocol. All of it follows from the stored takes."""

from collections import Counter
from dataclasses import dataclass, replace

from sigcap.errors import SigcapError
from sigcap.study.assignments import (
    assign,
    assignments_of,
    nearest_target,
    release,
    reserve,
    take_to_show,
)
from sigcap.study.records import Role, Step
from sigcap.study.signers import Participation, Signer, Signers, require_open
from sigcap.study.storage.connection import Row
from sigcap.study.storage.recovery import RecoveryBuffer
from sigcap.study.storage.rules import COUNTED_GENUINE
from sigcap.study.storage.store import Store, local_day, new_id, now
from sigcap.study.storage.tallies import recount


@dataclass(frozen=True, slots=True)
class SetProgress:
    """One set of a visit. A forgery set has no target until it is reached and one is free."""

    role: Role
    total: int
    done: int = 0
    skipped: int = 0
    target: str | None = None

    @property
    def is_open(self) -> bool:
        return self.done + self.skipped < self.total


class Schedule:
    def __init__(self, store: Store, signers: Signers, recovery: RecoveryBuffer) -> None:
        self._store = store
        self._signers = signers
        self._recovery = recovery

    def begin_visit(self, code: str, *, early: bool = False) -> int:
        """Note that someone has sat down, for the first time or again, and return the session.

        A later session starts on the day it is due, or before that if `early`. Until then a
        visit only makes up for what is lacking. Someone who only forges is given what is owed.
        """
        store = self._store
        with store.transaction():
            require_open(store)
            signer = self._signers.consenting(code)
            session = session_now(store, signer.id, early)
            paused = self._visit(signer)
            if paused and not early and local_day(paused["started"]) == local_day(now()):
                session = paused["session"]
            if signer.part is not Participation.SIGNER and not any(
                part.is_open for part in self._sets(signer, session)
            ):
                self.give_owed(code)
            started = now(paused["started"] if paused else None)
            store.insert(
                "visits",
                id=new_id(),
                signer=signer.id,
                session=session,
                started=started,
                changed=started,
            )
            return session

    def end_visit(self, code: str) -> None:
        """Note that someone has gone home, done or not. To pause, just do not call this.

        What they skipped is asked for again if they return, and others may meanwhile supply the
        forgeries that they did not.
        """
        store = self._store
        with store.transaction():
            signer = self._signers.get(code)
            left = any(part.is_open for part in self.sets(code) if part.role is Role.GENUINE)
            query = "SELECT id FROM visits WHERE signer = ? AND outcome IS NULL"
            for visit in store.column(query, signer.id):
                store.update("visits", visit, now(), outcome="left" if left else "finished")
            release(store, signer.id)
            recount(store, signer.id)
        self._recovery.forget()

    def next_step(self, code: str) -> Step | None:
        """What to ask for now, or None if nothing more can be collected at this visit.

        It only reads. A forgery's target is reserved when the step is saved or skipped, or
        sooner by `advance`.
        """
        with self._store.snapshot():
            signer = self._signers.consenting(code)
            if (visit := self._visit(signer)) is None:
                raise SigcapError(f"{signer.code} has no visit under way: begin one first.")
            return self._first_open(signer, visit)

    def advance(self, code: str) -> Step | None:
        """Move on to `next_step`: begin a visit if none is under way, and reserve the target.

        It also copies the visit so far into the recovery buffer.
        """
        with self._store.transaction():
            signer = self._signers.consenting(code)
            if self._visit(signer) is None:
                self.begin_visit(code)
            visit = self._visit(signer)
            assert visit
            if step := self._first_open(signer, visit):
                self._reserve(step)
        if not self._store.in_transaction:  # Only what is on the disk is worth recovering.
            self._recovery.note(signer.id, visit["id"])
        return step

    def sets(self, code: str) -> list[SetProgress]:
        """The sets of the visit under way, or else of the one that would start now."""
        signer = self._signers.get(code)
        visit = self._visit(signer)
        return self._sets(
            signer, visit["session"] if visit else session_now(self._store, signer.id)
        )

    def skip(self, step: Step, *, whole_set: bool = False) -> None:
        """Pass over a take, or the rest of its set, until the visit ends."""
        with self._store.transaction():
            self._reserve(step)
            self._store.insert(
                "skips",
                id=new_id(),
                visit=step.visit,
                target=step.target and self._signers.get(step.target).id,
                takes=step.total - step.number + 1 if whole_set else 1,
            )

    def give_owed(self, code: str, limit: int | None = None) -> list[str]:
        """Assign someone, such as a good trainee, sets that the study lacks; return the targets.

        These come on top of the person's own sets, and `next_step` leads through them.
        """
        store = self._store
        with store.transaction():
            require_open(store)
            forger = self._signers.get(code)
            session = session_now(store, forger.id)
            targets = []
            for _ in range(store.protocol.forgers_per_signer if limit is None else limit):
                if target := nearest_target(store, forger.id, any_gap=True):
                    assign(store, forger.id, target, session)
                    targets.append(store.value("SELECT code FROM signers WHERE id = ?", target))
            return targets

    def _reserve(self, step: Step) -> None:
        if step.target:
            forger, target = (self._signers.get(code).id for code in (step.signer, step.target))
            reserve(self._store, forger, target, step.session, step.shown)

    def _visit(self, signer: Signer) -> Row | None:
        return self._store.row(
            "SELECT * FROM visits WHERE signer = ? AND outcome IS NULL ORDER BY started DESC",
            signer.id,
        )

    def _first_open(self, signer: Signer, visit: Row) -> Step | None:
        store, sets = self._store, self._sets(signer, visit["session"])
        # A returning forger may take over a set that is reserved for someone else.
        is_back = store.value(
            "SELECT 1 FROM visits WHERE signer = ? AND outcome NOT NULL", signer.id
        )
        for place, part in enumerate(sets):
            if not part.is_open:
                continue
            if part.role is Role.GENUINE or part.target:
                return self._step(signer, visit, sets, place)
            if target := nearest_target(store, signer.id, any_gap=bool(is_back)):
                code = store.value("SELECT code FROM signers WHERE id = ?", target)
                sets[place] = replace(part, target=code)
                return self._step(signer, visit, sets, place)
        return None

    def _sets(self, signer: Signer, session: int) -> list[SetProgress]:
        store, protocol = self._store, self._store.protocol
        skipped = self._skipped(signer, session)
        forgery_sets = iter(self._forgery_sets(signer, session, skipped))
        if signer.part is not Participation.SIGNER:
            return list(forgery_sets)
        done = store.value(
            f"SELECT count(*) FROM takes WHERE signer = ? AND session = ? AND {COUNTED_GENUINE}",
            signer.id,
            session,
        )
        sets, size, passed = [], protocol.genuine_per_set, skipped[None]
        for role in protocol.sets:
            if role == "genuine":
                in_set = min(done, size)
                skips = min(passed, size - in_set)
                sets.append(SetProgress(Role.GENUINE, size, in_set, skips))
                done, passed = done - in_set, passed - skips
            elif part := next(forgery_sets, None):
                sets.append(part)
        return [*sets, *forgery_sets]

    def _forgery_sets(
        self, signer: Signer, session: int, skipped: Counter[str | None]
    ) -> list[SetProgress]:
        """This session's, with any that earlier sessions left undone."""
        protocol = self._store.protocol
        size = protocol.forgeries_per_set
        assigned = assignments_of(self._store, signer.id)
        share = (
            protocol.sets.count("forgery") * session if signer.part is Participation.SIGNER else 0
        )
        blank = SetProgress(Role.FORGERY, size)
        return [
            replace(blank, done=row["done"], skipped=skipped[row["target"]], target=row["code"])
            for row in assigned
            if row["session"] >= session or row["done"] < size
        ] + [blank] * (share - len(assigned))

    def _skipped(self, signer: Signer, session: int) -> Counter[str | None]:
        rows = self._store.rows(
            "SELECT target, sum(takes) FROM visits JOIN skips ON visit = visits.id"
            " WHERE signer = ? AND session = ? AND outcome IS NULL GROUP BY target",
            signer.id,
            session,
        )
        return Counter({row[0]: row[1] for row in rows})

    def _step(self, signer: Signer, visit: Row, sets: list[SetProgress], place: int) -> Step:
        part = sets[place]
        roles = [other.role for other in sets]
        target = part.target and self._signers.get(part.target).id
        return Step(
            signer.code,
            visit["id"],
            visit["session"],
            set_number=roles[: place + 1].count(part.role),
            set_total=roles.count(part.role),
            number=part.done + part.skipped + 1,
            total=part.total,
            target=part.target,
            shown=target and take_to_show(self._store, signer.id, target),
        )


def session_now(store: Store, signer_id: str, early: bool = False) -> int:
    """The session that a visit starting now belongs to."""
    with store.decoding():
        session, due = store.rows("SELECT session, due FROM tallies WHERE signer = ?", signer_id)[0]
        if due is not None and (early or local_day(due) <= local_day(now())):
            return int(session) + 1
    return max(int(session), 1)
