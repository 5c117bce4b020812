"""Deleting everything that a study holds about people who have withdrawn."""

import json
from collections.abc import Collection

from sigcap.study.storage.database import Database
from sigcap.study.storage.rules import LISTED, WITHDRAWN
from sigcap.study.storage.tables import DERIVED_TABLES, PEN_TABLES

_ERASED = "(SELECT take FROM erased)"
_THEIR_VISITS = f"(SELECT id FROM visits WHERE signer IN {WITHDRAWN})"
_ERASING_STATEMENTS = (
    f"DELETE FROM assignments WHERE forger IN {WITHDRAWN} OR target IN {WITHDRAWN}",
    f"DELETE FROM skips WHERE target IN {WITHDRAWN} OR visit IN {_THEIR_VISITS}",
    f"UPDATE takes SET visit = NULL WHERE visit IN {_THEIR_VISITS}",
    *(
        f"DELETE FROM {table} WHERE signer IN {WITHDRAWN}"
        for table in ("visits", "consents", "replies", *DERIVED_TABLES)
    ),
    "UPDATE signers SET handedness = NULL, age_band = NULL, gender = NULL"
    " WHERE coalesce(withdrawn, same_as) NOT NULL"
    " AND coalesce(handedness, age_band, gender) NOT NULL",
)


def drop_outdated_erasures(store: Database) -> None:
    """A take that was erased under the wrong code stays, if another copy has refiled it since."""
    store.run(
        "DELETE FROM erased WHERE refiled < (SELECT max(refiled) FROM takes"
        " WHERE id = erased.take OR uid = erased.take)"
    )


def erase_withdrawn(store: Database) -> None:
    """Delete the takes, imitations, consents and details of everyone marked as withdrawn.

    Their codes and the ids of the takes stay, so that no code is issued again, and no merge or
    import brings the takes back.
    """
    with store.transaction():
        changes_before = store.connection.total_changes
        take_ids = store.column(
            f"SELECT id FROM takes WHERE signer IN {WITHDRAWN} OR target IN {WITHDRAWN}"
            f" OR id IN {_ERASED} OR uid IN {_ERASED}"
        )
        for name in ("id", "uid"):
            store.run(
                f"INSERT OR IGNORE INTO erased SELECT {name}, origin, role,"
                " coalesce(target, signer), iif(target IS NULL, NULL, signer), refiled, NULL"
                f" FROM takes WHERE id IN {LISTED} AND {name} NOT NULL",
                json.dumps(take_ids),
            )
        delete_takes(store, take_ids)
        for statement in _ERASING_STATEMENTS:
            store.run(statement)
        if store.connection.total_changes > changes_before:
            store.set("holds_traces", True)
            store.set("backups_to_clean", True)


def delete_takes(store: Database, take_ids: Collection[str]) -> None:
    listed = json.dumps(list(take_ids))
    for table in (*PEN_TABLES, "events"):
        store.run(f"DELETE FROM {table} WHERE take IN {LISTED}", listed)
    store.run(f"DELETE FROM takes WHERE id IN {LISTED}", listed)


def remove_traces(store: Database) -> None:
    """Rewrite the file if an erasure may have left traces.

    SQLite overwrites deleted rows at once, but a page can keep stale copies of rows that moved.
    """
    if store.setting("holds_traces"):
        store.compact()
        store.set("holds_traces", False)
