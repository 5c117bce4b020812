"""Values computed from a signer's takes, kept so that tables and plots open at once."""

from contextlib import suppress

from sigcap.study.errors import StorageError
from sigcap.study.storage.store import Store
from sigcap.study.storage.tables import layouts
from sigcap.version import code_digest

_MAX_PENDING_VALUES = 100


class DerivedCache:
    """JSON values by signer and name, each dropped when the signer's counted takes change.

    Each is stored after the digest of the code that made it, and is hidden from any other.
    New values wait in memory and are written in batches, since a lost one can be computed again.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: dict[
            tuple[str, str], tuple[str, str]
        ] = {}  # (code, name): (value, revision)

    def all(self, name: str) -> dict[str, str]:
        """The up-to-date values of this name, by signer's code."""
        query = (
            "SELECT code, substr(value, length(?2) + 1) FROM derived JOIN signers ON id = signer"
            f" WHERE name = ?1 AND instr(value, ?2) = 1 AND {layouts()['derived'].is_sound}"
        )
        return self._store.mapping(query, name, code_digest()) | {
            code: value
            for (code, key), (value, revision) in self._pending.copy().items()
            if key == name and revision == self.revision(code)
        }

    def revision(self, code: str) -> str:
        """A hash of the signer's counted takes. Get it before reading them, for `put`."""
        query = "SELECT revision FROM tallies JOIN signers ON id = signer WHERE code = ?"
        return self._store.value(query, code) or ""

    def put(self, code: str, name: str, value: str, revision: str) -> None:
        """Keep a value, unless the takes changed while it was computed."""
        if revision and revision == self.revision(code):
            self._pending[code, name] = value, revision
        if len(self._pending) >= _MAX_PENDING_VALUES:
            self.write()

    def write(self) -> None:
        """Write the pending values. They are dropped if the file cannot be written."""
        if self._store.read_only or not self._pending:
            return
        pending, self._pending = self._pending, {}
        with suppress(StorageError), self._store.transaction():
            for key, entry in pending.items():
                self._store.run(
                    "REPLACE INTO derived SELECT id, ?2, ?5 || ?3, NULL FROM tallies"
                    " JOIN signers ON id = signer WHERE code = ?1 AND revision = ?4",
                    *key,
                    *entry,
                    code_digest(),
                )
