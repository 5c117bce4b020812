"""Who forges whom, and which of the target's takes the forger is shown.

An assignment is one set of forgeries. Its forger holds it until their visit ends, and meanwhile
it is normally offered to nobody else.
"""

from sigcap.corpus import most_typical
from sigcap.errors import SigcapError
from sigcap.study.storage.blobs import read_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import Database
from sigcap.study.storage.rules import COUNTED_FORGERY, READABLE, SOUND_GENUINE, TAKE_ORDER
from sigcap.study.storage.store import Store
from sigcap.study.storage.tallies import recount


def assignments_of(store: Store, forger_id: str) -> list[Row]:
    """A forger's sets, oldest first: the complete ones, and those that the target still needs."""
    rows = store.rows(
        "SELECT sets.target, code, held, lacking, count(takes.id) AS done,"
        " coalesce(max(takes.session), sets.session) AS session FROM assignments AS sets"
        " JOIN signers ON signers.id = sets.target JOIN tallies ON tallies.signer = sets.target"
        " LEFT JOIN takes INDEXED BY takes_by_signer ON takes.signer = forger"
        f" AND takes.target = sets.target AND {COUNTED_FORGERY}"
        " WHERE forger = ? GROUP BY sets.target ORDER BY sets.position, sets.target",
        forger_id,
    )
    set_size = store.protocol.forgeries_per_set
    return [
        row
        for row in rows
        if row["done"] >= set_size or (row["lacking"] and (row["held"] or row["done"]))
    ]


def nearest_target(store: Store, forger_id: str, *, take_over: bool = False) -> str | None:
    """The id of the nearest earlier signer who lacks a forger, or None if nobody does.

    The search wraps around from the first signer to the last, so that the first signers, when they
    return, supply exactly what the last ones lack. With `take_over`, a set that another forger
    holds is used if no other is left.
    """
    excluded = {row["target"] for row in assignments_of(store, forger_id)} | {forger_id}
    position = store.value("SELECT position FROM signers WHERE id = ?", forger_id)
    for tally in ("unclaimed", "lacking") if take_over else ("unclaimed",):
        for comparison in ("<", ">="):
            candidates: list[str] = store.column(
                f"SELECT signer FROM tallies WHERE {tally} > 0 AND position {comparison} ?"
                " ORDER BY position DESC, signer LIMIT ?",
                position,
                len(excluded) + 1,
            )
            if target := next((signer for signer in candidates if signer not in excluded), None):
                return target
    return None


def assign(store: Store, forger_id: str, target_id: str, session: int) -> None:
    """Let a forger hold a set of this target, or hold it again."""
    store.run(
        "INSERT INTO assignments (forger, target, session, position, held)"
        " VALUES (?1, ?2, ?3, ?4, 1)"
        " ON CONFLICT DO UPDATE SET session = ?3, position = ?4, held = 1, changed = changed + 1",
        forger_id,
        target_id,
        session,
        store.next_position("assignments", forger=forger_id),
    )
    recount(store, target_id)


def release(store: Database, forger_id: str) -> None:
    """Stop holding this forger's sets, so that others can supply the unfinished ones."""
    store.run(
        "UPDATE assignments SET held = 0, changed = changed + 1 WHERE forger = ? AND held",
        forger_id,
    )
    recount(store, *store.column("SELECT target FROM assignments WHERE forger = ?", forger_id))


def take_to_show(store: Store, forger_id: str, target_id: str) -> str:
    """The same take throughout a set, unless it has been flagged or set aside since."""
    shown: str | None = store.value(
        "SELECT shown FROM assignments WHERE forger = ? AND target = ?", forger_id, target_id
    )
    showable = showable_takes(store, target_id)
    if not showable:
        code = store.value("SELECT code FROM signers WHERE id = ?", target_id)
        raise SigcapError(f"All the signatures of {code} are damaged: run `sigcap repair`.")
    return shown if shown is not None and shown in showable else typical_take(store, showable)


def reserve(store: Store, forger_id: str, target_id: str, session: int, shown: str | None) -> None:
    """Record a set that the schedule has proposed, with the take that the forger is shown."""
    if all(row["target"] != target_id for row in assignments_of(store, forger_id)):
        assign(store, forger_id, target_id, session)
    store.run(
        "UPDATE assignments SET shown = ?1, changed = changed + 1"
        " WHERE forger = ?2 AND target = ?3 AND shown IS NOT ?1",
        shown,
        forger_id,
        target_id,
    )


def showable_takes(store: Store, signer_id: str) -> list[str]:
    """The takes to choose from for a forger: those without findings, or else those with only notes.

    Otherwise a note on every take, as from a tablet that clips pressure, would leave a signer
    without forgeries.
    """
    rows = store.rows(
        f"SELECT id, severity FROM takes WHERE signer = ? AND {SOUND_GENUINE} AND {READABLE}"
        f" ORDER BY {TAKE_ORDER}",
        signer_id,
    )
    without_findings = [row for row in rows if row["severity"] is None]
    return [row["id"] for row in without_findings or rows]


def typical_take(store: Store, take_ids: list[str]) -> str:
    signatures = [read_signature(store, take_id) for take_id in take_ids]
    return take_ids[most_typical(signatures)]
