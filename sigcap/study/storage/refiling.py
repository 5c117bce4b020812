"""Filing a take under other people, when a visit turns out to have been someone else's."""

from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import Database
from sigcap.study.storage.ids import hashed_id

_SHOWN = "iif(json_valid(takes.circumstances), takes.circumstances ->> 'shown', NULL)"


def refile(store: Database, take: Row, signer: str, target: str | None, session: int) -> None:
    """Move a row of `takes`. A forgery that may no longer count is excluded."""
    take_id = take["id"]
    if take["approved"]:
        store.update("takes", take_id, approved=False)
    store.run(
        "UPDATE takes SET signer = ?, target = ?, session = ?, refiled = refiled + 1 WHERE id = ?",
        signer,
        target,
        session,
        take_id,
    )
    store.record_event(take_id, "reassigned", event_id=hashed_id(f"{take_id} {take['refiled']}"))
    for old, new in ((take["signer"], signer), (take["target"], target)):
        share_exports(store, old, new)
    if target and target != signer and take["role"] != "training":
        store.run(
            "INSERT INTO assignments (forger, target, position, session, held)"
            " VALUES (?1, ?2, ?3, ?4, 0)"
            " ON CONFLICT DO UPDATE SET session = ?4, changed = changed + 1 WHERE session != ?4",
            signer,
            target,
            store.next_position("assignments", forger=signer),
            session,
        )
    if (take["role"], take["status"]) == ("forgery", "kept"):
        _exclude_if_invalid(store, take, signer, target)


def share_exports(store: Database, old: str | None, new: str | None) -> None:
    """What was exported under one person's code may hold the takes that are now another's."""
    if old and new and old != new:
        rows = "SELECT ?, export, NULL FROM exported WHERE signer = ?"
        store.run(f"INSERT OR IGNORE INTO exported {rows}", new, old)


def follow_refiled_visits(store: Database) -> None:
    """Bring along the takes that one copy of a study added to what another copy has refiled.

    A take follows its visit, and an imitation the take that was shown, unless it has been refiled
    more often than they have.
    """
    for take in store.rows(
        "SELECT takes.*, visits.signer AS writer, visits.session AS due FROM visits"
        " JOIN takes ON visit = visits.id WHERE visits.refiled AND takes.signer != visits.signer"
        " AND takes.refiled <= visits.refiled"
    ):
        refile(store, take, take["writer"], take["target"], take["due"])
    for shown in (
        "SELECT id, signer AS owner, refiled FROM takes",
        "SELECT take AS id, owner, refiled FROM erased",
    ):
        if not store.value(f"SELECT 1 FROM ({shown}) WHERE refiled"):
            continue
        for take in store.rows(
            f"SELECT takes.*, owner FROM takes CROSS JOIN ({shown}) AS shown ON shown.id = {_SHOWN}"
            " WHERE target != owner AND shown.refiled AND takes.refiled <= shown.refiled"
        ):
            refile(store, take, take["signer"], take["owner"], take["session"])


def _exclude_if_invalid(store: Database, take: Row, signer: str, target: str | None) -> None:
    if signer == target:
        reason = "forged by its own target"
    elif target != take["target"] and not store.value(
        "SELECT forged FROM people WHERE id = ?", target
    ):
        reason = "its target did not consent to being forged"
    else:
        return
    store.update("takes", take["id"], status="excluded", reason=reason)
    store.record_event(take["id"], "excluded", reason, hashed_id(f"{take['id']} {reason}"))
