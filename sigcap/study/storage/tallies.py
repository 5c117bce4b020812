"""Counts kept for each signer, so that neither the schedule nor a table need scan all takes."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import MICROSECONDS_PER_DAY, Database
from sigcap.study.storage.rules import (
    AWAITS_ANSWER,
    COUNTED,
    COUNTED_FORGERY,
    OPEN_FRAGMENT,
    SOUND_GENUINE,
    TAKE_ORDER,
)
from sigcap.study.storage.tables import DERIVED_TABLES


def recount(store: Database, *signer_ids: str | None) -> None:
    """Update these signers' tallies, and drop their cached profiles if their takes changed."""
    for signer_id in set(signer_ids) - {None}:
        person = store.row("SELECT * FROM people WHERE id = ?", signer_id)
        if person is None:
            continue
        counts = tally(store, person)
        old_revision = store.value("SELECT revision FROM tallies WHERE signer = ?", signer_id)
        if counts["revision"] != old_revision:
            store.run("DELETE FROM derived WHERE signer = ?", signer_id)
        store.run("DELETE FROM tallies WHERE signer = ?", signer_id)
        store.insert("tallies", **counts)


def drop_derived(store: Database) -> None:
    """After a change to takes that no revision shows, since that rests on ids and signers alone."""
    store.run("DELETE FROM derived")


def recount_everyone(store: Database) -> None:
    with store.transaction():
        for table in DERIVED_TABLES:
            store.run(f"DELETE FROM {table} WHERE signer NOT IN (SELECT id FROM people)")
        recount(store, *store.column("SELECT id FROM people"))


def tally(store: Database, person: Row) -> dict[str, object]:
    """Compute the row of `tallies` for a row of `people`. schema.sql explains the columns."""
    protocol, signer_id = store.protocol, person["id"]
    written = store.rows(
        f"SELECT id, role, signer, session, made, severity, {AWAITS_ANSWER} AS awaits_answer,"
        f" {SOUND_GENUINE} AS showable FROM takes WHERE signer = ? AND {COUNTED}"
        f" ORDER BY {TAKE_ORDER}",
        signer_id,
    )
    forgeries = store.rows(
        f"SELECT id, signer, {OPEN_FRAGMENT} AS is_fragment FROM takes"
        f" WHERE target = ? AND {COUNTED_FORGERY}",
        signer_id,
    )
    genuine = [take for take in written if take["role"] == "genuine"]
    forgeries_by_forger = Counter(take["signer"] for take in forgeries if not take["is_fragment"])
    forgers = {
        forger
        for forger, count in forgeries_by_forger.items()
        if count >= protocol.forgeries_per_set
    }
    holders = store.column("SELECT forger FROM assignments WHERE target = ? AND held", signer_id)

    session = max((take["session"] for take in genuine), default=0)
    last_session_times = [take["made"] for take in genuine if take["session"] == session]
    session_done = len(last_session_times) >= protocol.genuine_per_session or (
        len(last_session_times) >= protocol.genuine_per_set
        and _finished_session(store, signer_id, session)
    )
    is_due_back = person["part"] == "signer" and session_done and session < protocol.sessions
    can_be_forged = (
        person["forged"]
        and (session_done or session > 1 or person["part"] == "imported")
        and any(take["showable"] for take in genuine)
    )
    lacking = max(protocol.forgers_per_signer - len(forgers), 0) if can_be_forged else 0
    genuine_by_session = Counter(take["session"] for take in genuine)
    sessions = range(1, protocol.sessions + 1) if person["part"] == "signer" else ()
    return {
        "signer": signer_id,
        "position": person["position"],
        "revision": revision(genuine + forgeries),
        "genuine": len(genuine),
        "genuine_owed": sum(
            max(protocol.genuine_per_session - genuine_by_session[number], 0) for number in sessions
        ),
        "forgeries": len(forgeries),
        "forgers": len(forgers - {None}),
        "forged": sum(take["role"] == "forgery" for take in written),
        "warnings": sum(take["severity"] is not None for take in written),
        "queries": sum(bool(take["awaits_answer"]) for take in written),
        "session": session,
        "due": last_session_times[-1] + protocol.days_between_sessions * MICROSECONDS_PER_DAY
        if is_due_back
        else None,
        "lacking": lacking,
        "unclaimed": max(lacking - len(set(holders) - forgers), 0),
    }


def revision(counted: Iterable[Row]) -> str:
    """A digest of which takes count for a writer, and of who wrote each."""
    takes = sorted(f"{take['id']} {take['signer']}" for take in counted)
    return hashlib.sha256("".join(takes).encode()).hexdigest()[:16]


def _finished_session(store: Database, signer_id: str, session: int) -> bool:
    """Whether the signer stayed to the end, even if a take was skipped or later excluded."""
    query = "SELECT 1 FROM visits WHERE signer = ? AND session = ? AND outcome = 'finished'"
    return bool(store.value(query, signer_id, session))
