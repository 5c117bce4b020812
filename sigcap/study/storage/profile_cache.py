"""Values computed from a signer's takes, kept so that tables and plots open at once."""

from contextlib import suppress

from sigcap.study.errors import StorageError
from sigcap.study.storage.store import Store

_WAITING_AT_MOST = 100


class ProfileCache:
    """Each value is JSON under a name, and is dropped when the signer's counted takes change.

    New values wait in memory and are written together: losing one costs only its computation.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[tuple[str, str], tuple[str, str]] = {}

    def all(self, name: str) -> dict[str, str]:
        """The values that still hold, by signer's code."""
        query = "SELECT code, value FROM derived JOIN signers ON id = signer WHERE name = ?"
        return {row[0]: row[1] for row in self._store.rows(query, name)} | {
            code: value
            for (code, its_name), (value, revision) in self._waiting.copy().items()
            if its_name == name and revision == self.revision(code)
        }

    def revision(self, code: str) -> str:
        """Names the takes that count now. Ask for it before reading them."""
        query = "SELECT revision FROM tallies JOIN signers ON id = signer WHERE code = ?"
        return self._store.value(query, code) or ""

    def put(self, code: str, name: str, value: str, revision: str) -> None:
        """Keep a value, unless the takes changed while it was computed."""
        if revision and revision == self.revision(code):
            self._waiting[code, name] = value, revision
        if len(self._waiting) >= _WAITING_AT_MOST:
            self.write()

    def write(self) -> None:
        if self._store.read_only or not self._waiting:
            return
        waiting, self._waiting = self._waiting, {}
        with suppress(StorageError), self._store.transaction():
            for key, entry in waiting.items():
                self._store.run(
                    "REPLACE INTO derived SELECT id, ?2, ?3 FROM tallies"
                    " JOIN signers ON id = signer WHERE code = ?1 AND revision = ?4",
                    *key,
                    *entry,
                )

    def clear(self) -> None:
        self._waiting.clear()
        self._store.run("DELETE FROM derived")
