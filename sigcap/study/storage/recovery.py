"""Rebuilding a study whose file can no longer be read, without losing the visit under way."""

import json
from contextlib import closing
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.study.storage.backups import find_backups
from sigcap.study.storage.blobs import PEN_TABLES
from sigcap.study.storage.connection import Row
from sigcap.study.storage.erasing import erase_withdrawn, remove_traces
from sigcap.study.storage.store import Store, lay_out, new_file
from sigcap.study.storage.tallies import recount

_WHOLE_TABLES = ("settings", "signers", "consents", "erased")
# The takes of signer ?1, and those that they were shown as a forger.
_SIGNER_TAKES = (
    "SELECT id FROM takes WHERE signer = ?1"
    " UNION SELECT shown FROM assignments WHERE forger = ?1 AND shown NOT NULL"
)
_SIGNER_ROWS = {
    "visits": f"signer = ?1 OR id IN (SELECT visit FROM takes WHERE id IN ({_SIGNER_TAKES}))",
    "skips": "visit IN (SELECT id FROM visits WHERE signer = ?1)",
    "assignments": "forger = ?1",
    "takes": f"id IN ({_SIGNER_TAKES})",
    "events": f"take IN ({_SIGNER_TAKES})",
}


class RecoveryBuffer:
    """An in-memory copy of the rows that the visit under way needs, which no backup has yet."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._visit: str | None = None
        self._tables: dict[str, list[Row]] = {}

    def update(self, signer_id: str, visit_id: str) -> None:
        """Copy the signer's rows from the study. Pen data is read only once for each take."""
        store = self._store
        if visit_id != self._visit:
            whole = {table: store.rows(f"SELECT * FROM {table}") for table in _WHOLE_TABLES}
            self._visit, self._tables = visit_id, whole | {table: [] for table in PEN_TABLES}
        current = {
            table: store.rows(f"SELECT * FROM {table} WHERE {condition}", signer_id)
            for table, condition in _SIGNER_ROWS.items()
        }
        buffered = {take["id"] for take in self._tables.get("takes", ())}
        new = {take["id"] for take in current["takes"]} - buffered
        for table in PEN_TABLES:
            query = f"SELECT * FROM {table} WHERE take = ?"
            added = [row for take_id in new for row in store.rows(query, take_id)]
            current[table] = self._tables[table] + added
        self._tables |= current

    def clear(self) -> None:
        self._visit, self._tables = None, {}

    @property
    def holds_visit(self) -> bool:
        return "takes" in self._tables

    def rescue(self, path: Path) -> Path | None:
        """Write a study from the latest sound backup and the buffer. Returns the backup, if any."""
        with new_file(path) as temporary:
            backup = self._restore_backup(temporary)
            with closing(Store(temporary, self._store.passphrase, read_only=False)) as rescued:
                self._add_to(rescued)
        return backup

    def _restore_backup(self, temporary: Path) -> Path | None:
        store = self._store
        settings = {row["name"]: json.loads(row["value"]) for row in self._tables["settings"]}
        for backup in find_backups(store, settings.get("backup_folders") or []):
            try:
                with closing(Store(backup, store.passphrase, read_only=True)) as source:
                    source.copy_into(temporary)
            except SigcapError:
                temporary.write_bytes(b"")
            else:
                return backup
        lay_out(temporary, store.passphrase, settings)
        return None

    def _add_to(self, rescued: Store) -> None:
        rescued.execute("PRAGMA foreign_keys = OFF")  # Rows are replaced, and in any order.
        with rescued.transaction():
            for table, rows in self._tables.items():
                for row in rows:
                    rescued.run(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", *row)
            if rescued.setting("backups_to_clean"):  # A withdrawal did not reach every backup.
                erase_withdrawn(rescued)
                rescued.set("holds_traces", True)
            recount(rescued, *rescued.column("SELECT id FROM signers"))
        remove_traces(rescued)
