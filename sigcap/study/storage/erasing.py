"""Deleting everything that a study holds about people who have withdrawn."""

from sigcap.study.storage.blobs import PEN_TABLES
from sigcap.study.storage.store import Store
from sigcap.study.storage.tallies import recount

WITHDRAWN = "(SELECT id FROM signers WHERE withdrawn NOT NULL)"
_ERASED = "(SELECT take FROM erased)"
_MARK_ERASED = "INSERT OR IGNORE INTO erased SELECT id, coalesce(target, signer) FROM takes"
_ERASING_STATEMENTS = (
    f"{_MARK_ERASED} WHERE signer IN {WITHDRAWN} OR target IN {WITHDRAWN}",
    *(f"DELETE FROM {table} WHERE take IN {_ERASED}" for table in PEN_TABLES),
    f"DELETE FROM events WHERE take IN {_ERASED}",
    f"DELETE FROM takes WHERE id IN {_ERASED}",
    f"DELETE FROM assignments WHERE forger IN {WITHDRAWN} OR target IN {WITHDRAWN}",
    f"DELETE FROM skips WHERE target IN {WITHDRAWN}"
    f" OR visit IN (SELECT id FROM visits WHERE signer IN {WITHDRAWN})",
    *(
        f"DELETE FROM {table} WHERE signer IN {WITHDRAWN}"
        for table in ("visits", "consents", "derived", "tallies")
    ),
    "UPDATE signers SET handedness = NULL, age_band = NULL, gender = NULL WHERE withdrawn NOT NULL",
)


def erase_withdrawn(store: Store) -> None:
    """Delete the takes, imitations, consents and details of everyone marked as withdrawn.

    Their codes and the ids of the takes stay, so that no code is issued again, and no merge or
    import brings the takes back.
    """
    with store.transaction():
        affected = store.rows(
            f"SELECT signer, target FROM takes WHERE signer IN {WITHDRAWN} OR target IN {WITHDRAWN}"
            f" OR id IN {_ERASED}"
            f" UNION SELECT forger, target FROM assignments WHERE forger IN {WITHDRAWN}"
        )
        for statement in _ERASING_STATEMENTS:
            store.run(statement)
        recount(store, *(signer for pair in affected for signer in pair))


def pass_on_withdrawals(study: Store, copy: Store) -> None:
    """Erase from an older copy whatever was erased from the study since."""
    with copy.transaction():
        before = copy.value("SELECT total_changes()")
        for row in study.rows("SELECT withdrawn, id FROM signers WHERE withdrawn NOT NULL"):
            copy.run("UPDATE signers SET withdrawn = ? WHERE id = ? AND withdrawn IS NULL", *row)
        for take in study.column("SELECT take FROM erased"):
            copy.run(f"{_MARK_ERASED} WHERE id = ?", take)
        if copy.value("SELECT total_changes()") > before:
            erase_withdrawn(copy)
            copy.set("holds_traces", True)
    remove_traces(copy)


def remove_traces(store: Store) -> None:
    """Rewrite the file if an erasure may have left traces.

    SQLite overwrites deleted rows at once, but a page can keep stale copies of rows that moved.
    """
    if store.setting("holds_traces"):
        store.compact()
        store.set("holds_traces", False)
