"""Who forges whom, and from which of the target's takes."""

from sigcap.study.clock import now
from sigcap.study.connection import Row
from sigcap.study.showing import most_typical, showable_takes
from sigcap.study.store import Store
from sigcap.study.tallies import recount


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
        shown = most_typical(store, showable)
        store.run(
            f"UPDATE assignments SET shown = ?, changed = max(?, changed + 1) {pair}",
            shown,
            now(),
            forger_id,
            target_id,
        )
    return shown
