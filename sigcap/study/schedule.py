"""Visits, and which take comes next in one. Progress is derived from the stored takes."""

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
from sigcap.study.operators import initials
from sigcap.study.records import Role, Step, new_id
from sigcap.study.signers import Participation, Signer, Signers, require_open
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import local_day, now
from sigcap.study.storage.rules import COUNTED_GENUINE, COUNTED_TASK
from sigcap.study.storage.store import Store
from sigcap.study.storage.tallies import recount


@dataclass(frozen=True, slots=True)
class SetProgress:
    """One set of a visit. A forgery set has no target until it is reached and one is free."""

    role: Role
    total: int
    done: int = 0
    skipped: int = 0
    target: str | None = None
    task: str | None = None

    @property
    def is_open(self) -> bool:
        return self.done + self.skipped < self.total


@dataclass(frozen=True, slots=True)
class Skip:
    """Takes that were passed over in one set. A skip of none is the end of a forger's practice."""

    id: str
    takes: int
    target: str | None
    task: str | None = None


class Schedule:
    """Leads each signer through the protocol, as `study.schedule`.

    Examples
    --------
    >>> from sigcap.study.signers import Consent
    >>> from sigcap.study.study import Study
    >>> with Study.open("demo.sigcap") as study:
    ...     code = study.signers.enrol(Consent()).code
    ...     session = study.schedule.begin_visit(code)
    ...     step = study.schedule.next_step(code)
    ...     study.schedule.end_visit(code)
    >>> print(f"Session {session}: {step.role} take {step.number} of {step.total}")
    Session 1: genuine take 1 of 5
    """

    def __init__(self, store: Store, signers: Signers) -> None:
        self._store = store
        self._signers = signers

    def begin_visit(
        self,
        code: str,
        *,
        early: bool = False,
        operator: str | None = None,
        language: str | None = None,
    ) -> int:
        """Begin a visit, or resume a paused one.

        Until a signer's next session is due, a visit only makes up for what is lacking. Someone
        who only forges is assigned sets that the study lacks.

        Parameters
        ----------
        code : str
        early : bool
            Start the next session even though it is not due yet.
        operator : str, optional
            The initials of whoever runs the visit.
        language : str, optional
            The code of the language in which the signer is prompted.

        Returns
        -------
        int
            The visit's session, from 1.

        Raises
        ------
        SigcapError
            If the collection is closed, `operator` is a name, or `Signers.still_to_ask` is not
            empty for the person.
        """
        store = self._store
        with store.transaction():
            require_open(store)
            signer = self._signers.consenting(code)
            session = session_now(store, signer.id, early)
            paused = self._open_visit(signer)
            if paused and not early and local_day(paused["started"]) == local_day(now()):
                session = paused["session"]
            only_forges = signer.participation is not Participation.SIGNER
            if only_forges and not any(
                take_set.is_open for take_set in self._sets(signer, session)
            ):
                self.assign_owed_sets(code)
            store.insert(
                "visits",
                id=new_id(),
                position=store.next_position("visits"),
                signer=signer.id,
                session=session,
                started=now(),
                station=store.setting("station"),
                operator=initials(operator) if operator else None,
                language=language,
            )
            return session

    def set_language(self, code: str, language: str) -> None:
        """Correct the language of the visit under way, such as to "de"."""
        with self._store.transaction():
            if visit := self._open_visit(self._signers.get(code)):
                self._store.update("visits", visit["id"], language=language)

    def end_visit(self, code: str) -> None:
        """End a visit, whether complete or not. A visit that is not ended stays paused.

        Skipped takes are asked for again on a return. Meanwhile others may supply the forgeries
        that this person did not make.

        Parameters
        ----------
        code : str
        """
        store = self._store
        with store.transaction():
            signer = self._signers.get(code)
            left_early = any(
                take_set.is_open for take_set in self.sets(code) if take_set.role is Role.GENUINE
            )
            query = "SELECT id FROM visits WHERE signer = ? AND outcome IS NULL"
            for visit in store.column(query, signer.id):
                store.update("visits", visit, outcome="left" if left_early else "finished")
            release(store, signer.id)
            recount(store, signer.id)

    def next_step(self, code: str) -> Step | None:
        """Say which take to ask for now.

        It only reads. A forgery's target is reserved when the step is saved or skipped, or
        sooner by `advance`.

        Parameters
        ----------
        code : str

        Returns
        -------
        Step or None
            None if nothing more can be collected at this visit.

        Raises
        ------
        SigcapError
            If the person has no visit under way, or has not consented.
        """
        with self._store.snapshot():
            signer = self._signers.consenting(code)
            if (visit := self._open_visit(signer)) is None:
                raise SigcapError(f"{signer.code} has no visit under way: begin one first.")
            return self._first_open_step(signer, visit)

    def advance(self, code: str) -> Step | None:
        """Move on to `next_step`: begin a visit if none is under way, and reserve the target."""
        with self._store.transaction():
            signer = self._signers.consenting(code)
            if self._open_visit(signer) is None:
                self.begin_visit(code)
            visit = self._open_visit(signer)
            assert visit
            if step := self._first_open_step(signer, visit):
                self._reserve(step)
        return step

    def sets(self, code: str) -> list[SetProgress]:
        """The sets of the visit under way, or else of the one that would start now."""
        signer = self._signers.get(code)
        visit = self._open_visit(signer)
        return self._sets(
            signer, visit["session"] if visit else session_now(self._store, signer.id)
        )

    def skip(self, step: Step, *, whole_set: bool = False) -> None:
        """Pass over a take, or the rest of its set, until the visit ends."""
        self._add_skip(step, step.total - step.number + 1 if whole_set else 1)

    def end_practice(self, step: Step) -> None:
        """Note that the forger has practised this target, so that resuming goes on from here."""
        self._add_skip(step, 0)

    def skips(self, code: str) -> list[Skip]:
        """What has been skipped in the visit under way, oldest first."""
        rows = self._store.rows(
            "SELECT skips.id, takes, code, task FROM visits JOIN skips ON visit = visits.id"
            " LEFT JOIN signers ON signers.id = target WHERE signer = ? AND outcome IS NULL"
            " AND NOT undone ORDER BY skips.position, skips.id",
            self._signers.get(code).id,
        )
        return [Skip(*row) for row in rows]

    def undo_skip(self, skip: Skip) -> None:
        self._store.update("skips", skip.id, undone=True)

    def assign_owed_sets(self, code: str, limit: int | None = None) -> list[str]:
        """Assign someone, such as a good trainee, sets that the study lacks.

        These come on top of the person's own sets. Returns the targets' codes: at most `limit`,
        which by default is the protocol's number of forgers for a signer.
        """
        store = self._store
        with store.transaction():
            require_open(store)
            forger = self._signers.get(code)
            session = session_now(store, forger.id)
            targets = []
            for _ in range(store.protocol.forgers_per_signer if limit is None else limit):
                if target := nearest_target(store, forger.id, take_over=True):
                    assign(store, forger.id, target, session)
                    targets.append(store.value("SELECT code FROM signers WHERE id = ?", target))
            return targets

    def _add_skip(self, step: Step, takes: int) -> None:
        with self._store.transaction():
            self._reserve(step)
            target = self._signers.get(step.target).id if step.target else None
            position = self._store.next_position("skips")
            self._store.insert(
                "skips",
                id=new_id(),
                position=position,
                visit=step.visit,
                target=target,
                task=step.task,
                takes=takes,
            )

    def _reserve(self, step: Step) -> None:
        if step.target:
            forger, target = (self._signers.get(code).id for code in (step.signer, step.target))
            reserve(self._store, forger, target, step.session, step.shown)

    def _open_visit(self, signer: Signer) -> Row | None:
        return self._store.row(
            "SELECT * FROM visits WHERE signer = ? AND outcome IS NULL ORDER BY position DESC",
            signer.id,
        )

    def _first_open_step(self, signer: Signer, visit: Row) -> Step | None:
        store, sets = self._store, self._sets(signer, visit["session"])
        # A returning forger may take over a set that is reserved for someone else.
        has_returned = store.value(
            "SELECT 1 FROM visits WHERE signer = ? AND outcome NOT NULL", signer.id
        )
        for index, take_set in enumerate(sets):
            if not take_set.is_open:
                continue
            if take_set.role is not Role.FORGERY or take_set.target:
                return self._step(signer, visit, sets, index)
            if target := nearest_target(store, signer.id, take_over=bool(has_returned)):
                code = store.value("SELECT code FROM signers WHERE id = ?", target)
                sets[index] = replace(take_set, target=code)
                return self._step(signer, visit, sets, index)
        return None

    def _sets(self, signer: Signer, session: int) -> list[SetProgress]:
        store, protocol = self._store, self._store.protocol
        skipped = self._skipped(signer, session)
        forgery_sets = iter(self._forgery_sets(signer, session, skipped))
        if signer.participation is not Participation.SIGNER:
            return list(forgery_sets)
        counts = store.mapping(
            "SELECT task, count(*) FROM takes WHERE signer = ? AND session = ?"
            f" AND ({COUNTED_GENUINE} OR {COUNTED_TASK}) GROUP BY task",
            signer.id,
            session,
        )
        sets, done = [], Counter(counts)
        for name in protocol.sets:
            if name != Role.FORGERY:
                role, task = (Role.GENUINE, None) if name == Role.GENUINE else (Role.TASK, name)
                size = protocol.takes_in_set(name)
                done_in_set = min(done[task], size)
                skipped_in_set = min(skipped[task], size - done_in_set)
                sets.append(SetProgress(role, size, done_in_set, skipped_in_set, task=task))
                done[task] -= done_in_set
                skipped[task] -= skipped_in_set
            elif take_set := next(forgery_sets, None):
                sets.append(take_set)
        return [*sets, *forgery_sets]

    def _forgery_sets(
        self, signer: Signer, session: int, skipped: Counter[str | None]
    ) -> list[SetProgress]:
        """This session's forgery sets, with any that earlier sessions left unfinished."""
        protocol = self._store.protocol
        size = protocol.forgeries_per_set
        assigned = assignments_of(self._store, signer.id)
        sets_due = (
            protocol.sets.count("forgery") * session
            if signer.participation is Participation.SIGNER
            else 0
        )
        unassigned = SetProgress(Role.FORGERY, size)
        return [
            replace(
                unassigned, done=row["done"], skipped=skipped[row["target"]], target=row["code"]
            )
            for row in assigned
            if row["session"] >= session or row["done"] < size
        ] + [unassigned] * (sets_due - len(assigned))

    def _skipped(self, signer: Signer, session: int) -> Counter[str | None]:
        """Takes skipped since a visit last ended, by target's id, by task, or else under None."""
        skipped = self._store.mapping(
            "SELECT coalesce(target, task), sum(takes) FROM visits JOIN skips ON visit = visits.id"
            " WHERE signer = ? AND session = ? AND outcome IS NULL AND NOT undone GROUP BY 1",
            signer.id,
            session,
        )
        return Counter(skipped)

    def _step(self, signer: Signer, visit: Row, sets: list[SetProgress], index: int) -> Step:
        take_set = sets[index]
        alike = [(other.role, other.task) == (take_set.role, take_set.task) for other in sets]
        target_id = self._signers.get(take_set.target).id if take_set.target else None
        return Step(
            signer.code,
            visit["id"],
            visit["session"],
            set_number=sum(alike[: index + 1]),
            set_total=sum(alike),
            number=take_set.done + take_set.skipped + 1,
            total=take_set.total,
            target=take_set.target,
            shown=take_to_show(self._store, signer.id, target_id) if target_id else None,
            practice_over=target_id is not None
            and target_id in self._skipped(signer, visit["session"]),
            task=take_set.task,
        )


def session_now(store: Store, signer_id: str, early: bool = False) -> int:
    """The session that a visit starting now belongs to."""
    with store.decoding():
        session, due = store.rows("SELECT session, due FROM tallies WHERE signer = ?", signer_id)[0]
        if due is not None and (early or local_day(due) <= local_day(now())):
            return int(session) + 1
    return max(int(session), 1)
