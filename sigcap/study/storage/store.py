"""An open study file: transactions, settings and copies, shared safely between threads."""

import json
import os
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigcap.errors import SigcapError
from sigcap.files import atomic_file
from sigcap.study.errors import StorageError
from sigcap.study.storage.connection import (
    APPLICATION_ID,
    DAMAGED,
    FORMAT_VERSION,
    Row,
    WriterLock,
    connect,
    connect_to_study,
    explained,
    uri,
)

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol

SUFFIX = ".sigcap"
MICROSECONDS_PER_DAY = 86_400_000_000
_PAGES_PER_COPY_STEP = 256  # One megabyte. A waiting save can run between the steps of a copy.


class Store:
    """The connection to one study file. It turns every failure of the disk into a StorageError.

    `rows`, `row`, `value`, `column` and `setting` read. `run`, `insert`, `update` and `set` write,
    in the open transaction or else in one of their own.
    """

    def __init__(
        self, path: Path, passphrase: str | None, read_only: bool, *, take_lock: bool = True
    ) -> None:
        self.path = path.resolve()
        self.read_only = read_only
        self._mutex = threading.RLock()
        self._copy_mutex = threading.RLock()  # Always taken before `_mutex`.
        self._must_reconnect = False
        self._writer_lock: WriterLock | None = None
        mode = "ro" if read_only else "rw"
        self._connection, encrypted = connect_to_study(self.path, passphrase, mode)
        self.passphrase = passphrase if encrypted else None
        try:
            self.id: str = self.setting("id")
            if take_lock and not read_only:
                self._writer_lock = WriterLock(self.path)
                self.run("DELETE FROM settings WHERE false")  # Fails now if the file is unwritable.
        except BaseException:
            self.close()
            raise

    def __reduce__(self) -> tuple[type["Store"], tuple[Path, str | None, bool]]:
        # Another process gets a connection of its own, for reading only.
        return Store, (self.path, self.passphrase, True)

    def close(self) -> None:
        with self._copy_mutex, self._mutex:
            self._connection.close()
            self._unlock()

    @cached_property
    def protocol(self) -> "Protocol":
        from sigcap.study.protocol import Protocol  # Lazy: an analysis needs no pydantic.

        with self.decoding():
            return Protocol.of(self.setting("protocol"), f"The protocol in {self.path.name}")

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        with self._mutex, explained(self.path):
            return self._connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.row(sql, *parameters)
        return None if row is None else row[0]

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def run(self, sql: str, *parameters: object) -> None:
        with self.transaction():
            self._connection.execute(sql, parameters)

    def execute(self, sql: str, *parameters: object) -> None:
        """Run a statement that cannot be inside a transaction, such as PRAGMA, ATTACH or VACUUM."""
        with self._mutex, explained(self.path):
            self._connection.execute(sql, parameters).fetchall()

    def insert(self, table: str, **values: object) -> None:
        placeholders = ", ".join("?" * len(values))
        self.run(
            f"INSERT INTO {table} ({', '.join(values)}) VALUES ({placeholders})", *values.values()
        )

    def update(self, table: str, row_id: str, changed: int, **values: object) -> None:
        """Change a row and raise its `changed`, so that it wins a merge even on a slow clock."""
        columns = "".join(f"{name} = ?, " for name in values)
        self.run(
            f"UPDATE {table} SET {columns} changed = max(?, changed + 1) WHERE id = ?",
            *values.values(),
            changed,
            row_id,
        )

    def setting(self, name: str) -> Any:
        with self.decoding():
            return json.loads(
                self.value("SELECT value FROM settings WHERE name = ?", name) or "null"
            )

    def set(self, name: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Report a row that cannot be decoded as damage, which SQLite does not always notice."""
        try:
            yield
        except SigcapError:
            raise
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            OverflowError,
            OSError,
        ) as error:
            raise StorageError(DAMAGED.format(name=self.path.name)) from error

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Transactions nest, and are on the disk when the outermost one ends."""
        with self._mutex:
            if self._connection.in_transaction:
                yield
                return
            self._require_writable()
            if self._must_reconnect:
                self._reconnect(self.path)
            try:
                with explained(self.path), self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    yield
            except StorageError:
                self._must_reconnect = True
                raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several reads see one state. Writers wait meanwhile, so keep it short."""
        with self._mutex:
            self.execute("SAVEPOINT snapshot")
            try:
                yield
            finally:
                if self._connection.in_transaction:
                    self.execute("RELEASE snapshot")

    def briefly_writable(self) -> AbstractContextManager["Store"]:
        """A writable store for one small addition. A reader gets one without the writer lock."""
        if self.read_only:
            return closing(Store(self.path, self.passphrase, read_only=False, take_lock=False))
        return nullcontext(self)

    def compact(self) -> None:
        """Rewrite the file, so that no trace of deleted rows stays between the live ones.

        It uses VACUUM INTO, since a plain VACUUM writes everything three times, once to the
        system's temporary folder.
        """
        with (
            self._copy_mutex,
            self._mutex,
            explained(self.path),
            ExitStack() as after_renaming,
            atomic_file(self.path, replace_study=True) as temporary,
        ):
            self.execute("VACUUM INTO ?", uri(temporary, "rw"))
            shutil.copymode(self.path, temporary)
            self._connection.close()  # Windows does not replace an open file.
            after_renaming.callback(self._reopen)

    def _reopen(self) -> None:
        self._connection = connect(self.path, self.passphrase)

    def copy_to(self, path: Path) -> None:
        """Write a consistent, checked copy. Other threads may go on saving meanwhile."""
        self.setting("id")  # If the study's own drive is gone, the error must name that one.
        with new_file(path) as temporary:
            self.copy_into(temporary)

    def copy_into(self, temporary: Path) -> None:
        """Fill an empty file with a copy, and check it. The caller syncs and renames it."""
        with explained(temporary.parent), closing(connect(temporary, self.passphrase)) as copy:
            # Syncing inside the last step would hold up a save. new_file syncs afterwards.
            copy.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")
            with self._copy_mutex:
                self._connection.backup(copy, pages=_PAGES_PER_COPY_STEP, sleep=0.01)
            with explained(self.path):
                if copy.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                    raise StorageError(DAMAGED.format(name=self.path.name))

    @contextmanager
    def moving_to(self, path: Path) -> Iterator[None]:
        """Block other threads while the caller writes a copy at `path`, then switch to it."""
        self._require_writable()
        with self._copy_mutex, self._mutex:
            yield
            self._reconnect(path)

    def _require_writable(self) -> None:
        if self.read_only:
            raise SigcapError(f"{self.path.name} is open for reading only.")

    def _reconnect(self, path: Path) -> None:
        """Open and lock the file anew. Old handles stay dead after a drive has been reconnected."""
        with closing(Store(path, self.passphrase, read_only=True)) as reopened:
            if reopened.id != self.id:
                raise StorageError(f"{path} is now another study: put the original back.")
        if not self._copy_mutex.acquire(blocking=False):
            return  # A copy is running on the old connection, so that one still works.
        try:
            self._unlock()
            self._writer_lock = WriterLock(path)
            connection, _ = connect_to_study(path, self.passphrase, "rw")
            self._connection.close()
            self._connection, self.path, self._must_reconnect = connection, path, False
        finally:
            self._copy_mutex.release()

    def _unlock(self) -> None:
        if self._writer_lock:
            self._writer_lock.release()
            self._writer_lock = None


def path_text(path: Path) -> str:
    """A path as text that SQLite accepts, with any undecodable bytes replaced."""
    return os.fsencode(path).decode(errors="replace")


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """`atomic_file`, with the disk's failures explained as a StorageError."""
    with explained(path.parent), atomic_file(path) as temporary:
        yield temporary


def lay_out(path: Path, passphrase: str | None, settings: Mapping[str, object]) -> None:
    """Create the tables and settings of a study in an empty file."""
    schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
    with closing(connect(path, passphrase)) as connection, connection:
        connection.executescript(
            f"BEGIN; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; {schema}"
        )
        rows = [(name, json.dumps(value)) for name, value in settings.items()]
        connection.executemany("INSERT INTO settings VALUES (?, ?)", rows)


def now(after: int | None = None) -> int:
    """Microseconds since 1970, and later than `after` even if the clock has been set back."""
    return max(time.time_ns() // 1000, (after or 0) + 1)


def local_time(microseconds: int) -> datetime:
    return datetime.fromtimestamp(microseconds / 1e6, UTC).astimezone()


def local_day(microseconds: int) -> date:
    return local_time(microseconds).date()
