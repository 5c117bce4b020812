"""Where each signer stands in the protocol. All of it follows from the stored takes."""

from collections import Counter
from dataclasses import dataclass, replace

from sigcap.study.records import Role, Step
from sigcap.study.signers import Participation, Signer, Signers, require_open
from sigcap.study.storage.connection import Row
from sigcap.study.storage.recovery import RecoveryBuffer
from sigcap.study.storage.store import Store, local_day, new_id, now
from sigcap.study.storage.tallies import recount
from sigcap.study.takes import showable_takes, typical_take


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
    def __init__(self, store: Store, signers: Signers, sitting: RecoveryBuffer) -> None:
        self._store = store
        self._signers = signers
        self._sitting = sitting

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
        self._sitting.forget()

    def next_step(self, code: str) -> Step | None:
        """What to ask for now, or None if nothing more can be collected at this visit."""
        with self._store.transaction():
            signer = self._signers.consenting(code)
            if (visit := self._visit(signer)) is None:
                self.begin_visit(code)
                visit = self._visit(signer)
                assert visit
            step = self._first_open(signer, visit)
        if not self._store.in_transaction:  # Only what is on the disk is worth rescuing.
            self._sitting.note(signer.id, visit["id"])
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

    def _visit(self, signer: Signer) -> Row | None:
        return self._store.row(
            "SELECT * FROM visits WHERE signer = ? AND outcome IS NULL ORDER BY started DESC",
            signer.id,
        )

    def _first_open(self, signer: Signer, visit: Row) -> Step | None:
        store, sets = self._store, self._sets(signer, visit["session"])
        # Those who come back are the last hope for a set held by someone who never did.
        is_back = store.value(
            "SELECT 1 FROM visits WHERE signer = ? AND outcome NOT NULL", signer.id
        )
        for place, part in enumerate(sets):
            if not part.is_open:
                continue
            if part.role is Role.GENUINE or part.target:
                return self._step(signer, visit, sets, place)
            if target := nearest_target(store, signer.id, any_gap=bool(is_back)):
                assign(store, signer.id, target, visit["session"])
                return self._first_open(signer, visit)
        return None

    def _sets(self, signer: Signer, session: int) -> list[SetProgress]:
        store, protocol = self._store, self._store.protocol
        skipped = self._skipped(signer, session)
        forgery_sets = iter(self._forgery_sets(signer, session, skipped))
        if signer.part is not Participation.SIGNER:
            return list(forgery_sets)
        done = store.value(
            "SELECT count(*) FROM takes WHERE signer = ? AND role = 'genuine' AND status = 'kept'"
            " AND session = ?",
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


def assignments_of(store: Store, forger_id: str) -> list[Row]:
    """A forger's sets, oldest first: those that are whole, and those still worth finishing."""
    rows = store.rows(
        "SELECT sets.target, code, held, lacking, count(takes.id) AS done,"
        " coalesce(max(takes.session), sets.session) AS session FROM assignments AS sets"
        " JOIN signers ON signers.id = sets.target JOIN tallies ON tallies.signer = sets.target"
        " LEFT JOIN takes INDEXED BY takes_by_signer ON takes.signer = forger"
        " AND role = 'forgery' AND takes.target = sets.target AND status = 'kept'"
        " WHERE forger = ? GROUP BY sets.target ORDER BY sets.made, sets.target",
        forger_id,
    )
    whole = store.protocol.forgeries_per_set
    return [
        row
        for row in rows
        if row["done"] >= whole or (row["lacking"] and (row["held"] or row["done"]))
    ]


def nearest_target(store: Store, forger_id: str, *, any_gap: bool = False) -> str | None:
    """The nearest earlier signer who lacks a forger, going round from the first to the last.

    Going round is what lets the first signers, when they return, supply exactly what the last
    ones lack. With `any_gap`, a set that an absent forger still holds is the last resort.
    """
    taken = {row["target"] for row in assignments_of(store, forger_id)} | {forger_id}
    enrolled = store.value("SELECT enrolled FROM signers WHERE id = ?", forger_id)
    for need in ("unclaimed", "lacking") if any_gap else ("unclaimed",):
        for side in ("<", ">="):
            candidates: list[str] = store.column(
                f"SELECT signer FROM tallies WHERE {need} > 0 AND enrolled {side} ?"
                " ORDER BY enrolled DESC LIMIT ?",
                enrolled,
                len(taken) + 1,
            )
            if target := next((signer for signer in candidates if signer not in taken), None):
                return target
    return None


def assign(store: Store, forger_id: str, target_id: str, session: int) -> None:
    made = now(store.value("SELECT max(changed) FROM assignments WHERE forger = ?", forger_id))
    store.run(
        "INSERT INTO assignments VALUES (?1, ?2, ?3, ?4, NULL, 1, ?4)"
        " ON CONFLICT DO UPDATE SET session = ?3, made = ?4, held = 1, changed = ?4",
        forger_id,
        target_id,
        session,
        made,
    )
    recount(store, target_id)


def release(store: Store, forger_id: str) -> None:
    """Let others fill what this forger did not finish."""
    store.run(
        "UPDATE assignments SET held = 0, changed = max(?, changed + 1) WHERE forger = ? AND held",
        now(),
        forger_id,
    )
    recount(store, *store.column("SELECT target FROM assignments WHERE forger = ?", forger_id))


def take_to_show(store: Store, forger_id: str, target_id: str) -> str:
    """The same take throughout a set, unless it has been flagged or set aside since."""
    pair = "WHERE forger = ? AND target = ?"
    shown: str | None = store.value(f"SELECT shown FROM assignments {pair}", forger_id, target_id)
    showable = showable_takes(store, target_id)
    if shown is None or shown not in showable:
        shown = typical_take(store, showable)
        store.run(
            f"UPDATE assignments SET shown = ?, changed = max(?, changed + 1) {pair}",
            shown,
            now(),
            forger_id,
            target_id,
        )
    return shown
