"""Carrying on when a study's file can no longer be read, with nothing of the sitting lost."""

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

_OF_EVERYONE = ("settings", "signers", "consents", "erased")
_TAKES = (
    "SELECT id FROM takes WHERE signer = ?1"
    " UNION SELECT shown FROM assignments WHERE forger = ?1 AND shown NOT NULL"
)
_OF_THE_SITTER = {
    "visits": f"signer = ?1 OR id IN (SELECT visit FROM takes WHERE id IN ({_TAKES}))",
    "skips": "visit IN (SELECT id FROM visits WHERE signer = ?1)",
    "assignments": "forger = ?1",
    "takes": f"id IN ({_TAKES})",
    "events": f"take IN ({_TAKES})",
}


class RecoveryBuffer:
    """What the latest backup lacks of the visit under way, kept in memory."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._visit: str | None = None
        self._tables: dict[str, list[Row]] = {}

    def note(self, signer_id: str, visit_id: str) -> None:
        store = self._store
        if visit_id != self._visit:
            everyone = {table: store.rows(f"SELECT * FROM {table}") for table in _OF_EVERYONE}
            self._visit, self._tables = visit_id, everyone | {table: [] for table in PEN_TABLES}
        fresh = {
            table: store.rows(f"SELECT * FROM {table} WHERE {condition}", signer_id)
            for table, condition in _OF_THE_SITTER.items()
        }
        known = {take["id"] for take in self._tables.get("takes", ())}
        new = {take["id"] for take in fresh["takes"]} - known
        for table in PEN_TABLES:
            query = f"SELECT * FROM {table} WHERE take = ?"
            added = [row for take_id in new for row in store.rows(query, take_id)]
            fresh[table] = self._tables[table] + added
        self._tables |= fresh

    def forget(self) -> None:
        self._visit, self._tables = None, {}

    @property
    def is_under_way(self) -> bool:
        return "takes" in self._tables

    def rescue(self, path: Path) -> Path | None:
        """Write the latest sound backup, if there is one, plus the sitting. Return that backup."""
        with new_file(path) as partial:
            backup = self._restore_backup(partial)
            with closing(Store(partial, self._store.passphrase, read_only=False)) as rescued:
                self._add_to(rescued)
        return backup

    def _restore_backup(self, partial: Path) -> Path | None:
        store = self._store
        settings = {row["name"]: json.loads(row["value"]) for row in self._tables["settings"]}
        for backup in find_backups(store, settings.get("backup_folders") or []):
            try:
                with closing(Store(backup, store.passphrase, read_only=True)) as source:
                    source.copy_into(partial)
            except SigcapError:
                partial.write_bytes(b"")
            else:
                return backup
        lay_out(partial, store.passphrase, settings)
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
