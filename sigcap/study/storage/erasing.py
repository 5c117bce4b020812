"""Removing everything that a study holds of those who have withdrawn."""

from sigcap.study.storage.blobs import PEN_TABLES
from sigcap.study.storage.store import Store
from sigcap.study.storage.tallies import recount

WITHDRAWN = "(SELECT id FROM signers WHERE withdrawn NOT NULL)"
_ERASED = "(SELECT take FROM erased)"
_MARK_ERASED = "INSERT OR IGNORE INTO erased SELECT id, coalesce(target, signer) FROM takes"
_STATEMENTS = (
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
    """Only their codes stay, so that none is issued again and a merge honours the withdrawal."""
    with store.transaction():
        pairs = store.rows(
            f"SELECT signer, target FROM takes WHERE signer IN {WITHDRAWN} OR target IN {WITHDRAWN}"
            f" OR id IN {_ERASED}"
            f" UNION SELECT forger, target FROM assignments WHERE forger IN {WITHDRAWN}"
        )
        for statement in _STATEMENTS:
            store.run(statement)
        recount(store, *(signer for pair in pairs for signer in pair))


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
    """Deleted rows are overwritten at once, but pages can keep stale copies of moved ones."""
    if store.setting("holds_traces"):
        store.compact()
        store.set("holds_traces", False)
