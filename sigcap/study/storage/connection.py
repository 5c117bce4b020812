"""Opening and locking an SQLite file, plain or encrypted, and explaining why that failed."""

import errno
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sigcap.errors import SigcapError
from sigcap.files import STUDY_ID
from sigcap.study.errors import DamageError, PassphraseError, StorageError

if TYPE_CHECKING:
    import sqlite3 as sqlite
else:
    import sqlcipher3 as sqlite

__all__ = ["sqlite"]

Connection = sqlite.Connection
Row = sqlite.Row

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(STUDY_ID)
_PAGE_BYTES = 4096
_BUSY_TIMEOUT_S = 5

MISSING = "{path} cannot be found: reconnect its drive, or bring its folder back."
_READ_ONLY = "{path} cannot be written to: check its permissions, or use another folder."
_FULL = "The disk that holds {name} is full: free some space."
_BUSY = "{name} is busy in another program: try again when that has finished."
_MESSAGES_BY_ERRNO = {
    errno.ENOSPC: _FULL,
    errno.EACCES: _READ_ONLY,
    errno.EROFS: _READ_ONLY,
    errno.ENOENT: MISSING,
}
_MESSAGES_BY_SQLITE_CODE = {
    sqlite.SQLITE_FULL: _FULL,
    sqlite.SQLITE_BUSY: _BUSY,
    sqlite.SQLITE_IOERR: "The disk that holds {name} failed or is full: check it and try again.",
    sqlite.SQLITE_LOCKED: _BUSY,
    sqlite.SQLITE_READONLY: _READ_ONLY,
    sqlite.SQLITE_PERM: _READ_ONLY,
    sqlite.SQLITE_CANTOPEN: "{path} cannot be used: check the permissions of it and its folder.",
}


def connect_to_study(path: Path, passphrase: str | None, mode: str) -> tuple[Connection, bool]:
    """Connect to a study of a known format. Also returns whether it is encrypted."""
    with explained(path):
        if not path.is_file():
            raise StorageError(f"There is no study file at {path}.")
        for key in dict.fromkeys([None, passphrase]):
            try:
                connection = _connect_after_rollback(path, key, mode)
                return _require_known_format(connection, path), key is not None
            except (sqlite.DatabaseError, UnicodeDecodeError) as error:
                code = _primary_code(error)
                if code in _MESSAGES_BY_SQLITE_CODE:
                    raise
                if code != sqlite.SQLITE_NOTADB:  # Nothing but the file has been asked yet.
                    raise DamageError.of(path) from error
        if path.stat().st_size % _PAGE_BYTES:
            raise SigcapError(f"{path.name} is not a sigcap study, or it is damaged.")
    if passphrase:
        raise PassphraseError(f"The passphrase does not open {path.name}.")
    raise PassphraseError(f"{path.name} is encrypted (or damaged): give its passphrase.")


def connect(path: Path | None, passphrase: str | None, mode: str = "rw") -> Connection:
    """Without a path, the database is in memory."""
    address = uri(path, mode) if path else "file::memory:"
    connection = sqlite.connect(
        address, _BUSY_TIMEOUT_S, uri=True, isolation_level=None, check_same_thread=False
    )
    connection.row_factory = Row
    try:
        if passphrase:
            connection.execute(f"PRAGMA key = {key_literal(passphrase)}")
            connection.execute("PRAGMA cipher_log_level = NONE")
        # A rollback journal, not WAL: the one file is always whole, and readers write nothing.
        for pragma in ("synchronous = EXTRA", "fullfsync = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
        connection.execute("PRAGMA temp_store = MEMORY")  # Nothing goes to a temporary folder.
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA cache_size = -2000")  # 2 MB, as in SQLite. SQLCipher has 8.
        connection.execute("PRAGMA cache_spill = 8000")  # But 32 MB of pages in a large write.
    except BaseException:
        connection.close()
        raise
    return connection


def format_of(connection: Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the failures of the disk and the file into a StorageError. Other errors pass."""
    try:
        yield
    except sqlite.DatabaseError as error:
        code = _primary_code(error)
        is_corrupt = code in (sqlite.SQLITE_CORRUPT, sqlite.SQLITE_NOTADB)
        if not is_corrupt and code not in _MESSAGES_BY_SQLITE_CODE:
            raise
        if not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise StorageError(MISSING.format(path=path)) from error
        if is_corrupt:
            raise DamageError.of(path) from error
        message = _MESSAGES_BY_SQLITE_CODE[code]
        raise StorageError(message.format(name=path.name, path=path)) from error
    except UnicodeDecodeError as error:  # SQLite quotes the damaged bytes in its own message.
        raise DamageError.of(path) from error
    except OSError as error:
        message = _MESSAGES_BY_ERRNO.get(error.errno or 0, "{path} cannot be used: {detail}.")
        raise StorageError(
            message.format(name=path.name, path=path, detail=error.strerror)
        ) from error


def uri(path: Path, mode: str) -> str:
    address = path.as_uri().removeprefix("file://")
    share = "" if address.startswith("/") else "//"  # SQLite takes a Windows host as a path.
    return f"file://{share}{address}?mode={mode}"


def key_literal(passphrase: str | None) -> str:
    """The passphrase as an SQL literal, since PRAGMA takes no parameters.

    It is normalised, because keyboards differ in how they compose accented letters.
    """
    return "'" + unicodedata.normalize("NFC", passphrase or "").replace("'", "''") + "'"


class WriterLock:
    """Held by the one program that may change a study, until it closes it or dies.

    An open transaction on an empty database is a lock that works alike on every platform.
    Every released version takes this lock, so another kind would not keep them out.
    """

    def __init__(self, study: Path) -> None:
        self._path = study.with_name(study.name + "-lock")
        with explained(study):
            self._path.touch(0o600)
            self._connection = sqlite.connect(self._path, 0, check_same_thread=False)
            try:
                self._connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite.DatabaseError as error:
                self._connection.close()
                if _primary_code(error) != sqlite.SQLITE_BUSY:
                    raise
                message = f"{study.name} is open in another sigcap: close it there first."
                raise StorageError(message) from None

    def close(self) -> None:
        self._connection.close()
        with suppress(OSError):
            self._path.unlink()


def _primary_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _connect_after_rollback(path: Path, key: str | None, mode: str) -> Connection:
    try:
        return connect(path, key, mode)
    except sqlite.OperationalError as error:
        if mode != "ro" or _primary_code(error) != sqlite.SQLITE_READONLY:
            raise
    connect(path, key).close()  # A crash left half a write, which only a writer can roll back.
    return connect(path, key, mode)


def _require_known_format(connection: Connection, path: Path) -> Connection:
    """Close the connection and raise, unless the file is a study that this version reads."""
    application, version = connection.execute(
        "SELECT * FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application == APPLICATION_ID and 1 <= version <= FORMAT_VERSION:
        return connection
    connection.close()
    if application != APPLICATION_ID or version < 1:
        raise SigcapError(f"{path.name} is not a sigcap study.")
    raise SigcapError(
        f"{path.name} was made by a newer sigcap (format {version}; this one reads up to "
        f"{FORMAT_VERSION}): update sigcap."
    )
