"""Who forges whom, and from which of the target's takes."""

from sigcap.corpus import most_typical
from sigcap.study.storage.blobs import read_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.rules import COUNTED_FORGERY, SHOWABLE
from sigcap.study.storage.store import Store, now
from sigcap.study.storage.tallies import recount


def assignments_of(store: Store, forger_id: str) -> list[Row]:
    """A forger's sets, oldest first: those that are whole, and those still worth finishing."""
    rows = store.rows(
        "SELECT sets.target, code, held, lacking, count(takes.id) AS done,"
        " coalesce(max(takes.session), sets.session) AS session FROM assignments AS sets"
        " JOIN signers ON signers.id = sets.target JOIN tallies ON tallies.signer = sets.target"
        " LEFT JOIN takes INDEXED BY takes_by_signer ON takes.signer = forger"
        f" AND takes.target = sets.target AND {COUNTED_FORGERY}"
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
    shown: str | None = store.value(
        "SELECT shown FROM assignments WHERE forger = ? AND target = ?", forger_id, target_id
    )
    showable = showable_takes(store, target_id)
    return shown if shown is not None and shown in showable else typical_take(store, showable)


def reserve(store: Store, forger_id: str, target_id: str, session: int, shown: str | None) -> None:
    """Record a set that the schedule has proposed, with the take that the forger is shown."""
    if all(row["target"] != target_id for row in assignments_of(store, forger_id)):
        assign(store, forger_id, target_id, session)
    store.run(
        "UPDATE assignments SET shown = ?1, changed = max(?2, changed + 1)"
        " WHERE forger = ?3 AND target = ?4 AND shown IS NOT ?1",
        shown,
        now(),
        forger_id,
        target_id,
    )


def showable_takes(store: Store, signer_id: str) -> list[str]:
    """The counted genuine takes without findings, or failing those, with mere notes.

    A note on every take, as from a tablet that clips pressure, must not leave a signer unforged.
    """
    rows = store.rows(
        f"SELECT id, severity FROM takes WHERE signer = ? AND {SHOWABLE} ORDER BY made, id",
        signer_id,
    )
    without_findings = [row for row in rows if row["severity"] is None]
    return [row["id"] for row in without_findings or rows]


def typical_take(store: Store, take_ids: list[str]) -> str:
    signatures = [read_signature(store, take_id) for take_id in take_ids]
    return take_ids[most_typical(signatures)]
