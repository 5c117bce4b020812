"""Values computed from a signer's takes, kept so that tables and plots open at once."""

from sigcap.study.store import Store


class Derived:
    """Each value is JSON under a name, and is dropped when the signer's counted takes change."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self, name: str) -> dict[str, str]:
        """The values that still hold, by signer's code."""
        query = "SELECT code, value FROM derived JOIN signers ON id = signer WHERE name = ?"
        return {row[0]: row[1] for row in self._store.rows(query, name)}

    def revision(self, code: str) -> str:
        """Names the takes that count now. Ask for it before reading them."""
        query = "SELECT revision FROM tallies JOIN signers ON id = signer WHERE code = ?"
        return self._store.value(query, code) or ""

    def put(self, code: str, name: str, value: str, revision: str) -> None:
        """Keep a value, unless the takes changed while it was computed."""
        if not self._store.read_only:
            self._store.run(
                "REPLACE INTO derived SELECT id, ?, ? FROM tallies JOIN signers ON id = signer"
                " WHERE code = ? AND revision = ?",
                name,
                value,
                code,
                revision,
            )
