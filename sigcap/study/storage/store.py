"""An open study file: its lock, its ledger, and a watch on whether it has been replaced."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.files import delete_unfinished
from sigcap.log import log_error
from sigcap.study.errors import DamageError, StorageError
from sigcap.study.storage.connection import MISSING, Row, WriterLock, connect, explained, sqlite
from sigcap.study.storage.database import Database, new_database
from sigcap.study.storage.erasing import remove_traces
from sigcap.study.storage.ledger import mirror, new_ledger, open_ledger, watch_changes
from sigcap.study.storage.places import place_of, restored_from, writes_at
from sigcap.study.storage.recovery import Lag, lags, put_back, rebuild, restore_pen_data
from sigcap.study.storage.tables import PEOPLE_TABLES, RECORD_TABLES
from sigcap.study.storage.upgrade import open_as_it_is, open_to_read, open_to_write, rewrite

_PAGES_PER_COPY_STEP = 256  # One megabyte. A waiting save can run between the steps of a copy.


class Store(Database):
    """The database under a `Study`. Opening it, and each use of it, finds it up to date.

    A file that turns out to be an older copy is first given back what it lacks: see `recovery`.
    """

    def __init__(
        self, path: Path, passphrase: str | None, read_only: bool, *, take_lock: bool = True
    ) -> None:
        path = path.resolve()
        self.read_only = read_only
        self._takes_lock = take_lock and not read_only
        self._lock: WriterLock | None = None
        self._ledger: Database | None = None
        self._copy_mutex = threading.RLock()  # Whoever holds it takes no other.
        self._is_watching = self._must_reconnect = False
        self._has_connection = True  # False while a file that was closed cannot be opened again.
        self._file_state: _FileState | None = None
        self.place, self._writes = "", 0
        with ExitStack() as on_failure:
            on_failure.callback(self._release)
            self._take_lock(path)
            opened = _up_to_date(path, passphrase) if read_only else open_to_write(path, passphrase)
            on_failure.callback(opened.close)
            super().__init__(opened.connection, path, opened.passphrase)
            self._id = opened.id
            if not read_only:
                self._start_writing()
                self._is_watching = True
            on_failure.pop_all()

    def __reduce__(self) -> tuple[Callable[..., Database], tuple[Path, str | None]]:
        # Another process gets a connection of its own, for reading only.
        return open_to_read, (self.path, self.passphrase)

    def close(self) -> None:
        with self.mutex, self._copy_mutex:
            self._is_watching = False
            self.connection.close()
            self._release()

    @property
    def in_transaction(self) -> bool:
        return self._has_connection and super().in_transaction

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        with self.mutex:
            if self._is_watching and not self.in_transaction:
                self._follow_file(to_write=False)
            return super().rows(sql, *parameters)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.mutex:
            if self.in_transaction:
                yield
                return
            self.require_writable()
            if self._is_watching:
                self._follow_file(to_write=True)
            try:
                with super().transaction():
                    yield
                    if has_changed := self.value("SELECT 1 FROM touched LIMIT 1"):
                        self.run(
                            "INSERT INTO writes (place, changed) VALUES (?, 1)"
                            " ON CONFLICT DO UPDATE SET changed = changed + 1",
                            self.place,
                        )
                    writes = writes_at(self, self.place)
            except StorageError:
                self._must_reconnect = True  # Old handles stay dead after a drive is reconnected.
                raise
            self._writes, self._file_state = writes, _state_of(self.path)
            if has_changed and self._ledger:
                with self._unwatched():
                    self._mirror(self._ledger)

    @contextmanager
    def briefly_writable(self) -> Iterator[Database]:
        """For one small addition. A reader needs no lock for that, and format 1 stays format 1."""
        if not self.read_only:
            yield self
        elif self.is_format_1:
            with closing(open_as_it_is(self.path, self.passphrase, "rw")) as database:
                yield database
        else:
            with closing(Store(self.path, self.passphrase, False, take_lock=False)) as store:
                yield store

    def require_no_transaction(self) -> None:
        """For what copies or rewrites the file. It would wait for ever, or outlast a rollback."""
        with self.mutex:
            if self.in_transaction:
                raise SigcapError("This cannot be part of a transaction: do it afterwards.")

    def require_writable(self) -> None:
        if self.read_only:
            raise SigcapError(f"{self.path.name} is open for reading only.")

    def compact(self) -> None:
        with self.mutex, self._copy_mutex:
            super().compact()

    def copy_into(self, temporary: Path) -> None:
        """Fill an empty file with a consistent copy. Other threads may go on saving meanwhile."""
        with explained(temporary.parent), closing(connect(temporary, self.passphrase)) as copy:
            # Syncing inside the last step would hold up a save. The caller syncs afterwards.
            copy.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")
            schema = "old" if self.is_format_1 else "main"
            with self._copy_mutex:
                self.connection.backup(copy, pages=_PAGES_PER_COPY_STEP, name=schema, sleep=0.01)

    def move_to(self, path: Path) -> tuple[bool, bool]:
        """Switch to a new file, rebuilt from this one, its ledger and its backups.

        Returns whether this one could be read whole, and whether there was a backup.
        """
        self.require_writable()
        self.require_no_transaction()
        with self.mutex, self._unwatched():
            with new_database(path, self.passphrase) as new:
                has_backup = rebuild(new, self, self.place, self._ledger)
            is_whole = False
            with suppress(StorageError):
                is_whole = self._is_as_left() and self.are_sound(RECORD_TABLES)
            self._reconnect(path)
        return is_whole, has_backup

    def change_passphrase(self, passphrase: str | None) -> None:
        """Rewrite the file under another passphrase, or with None in the clear."""
        self.require_writable()
        with self.mutex, self._copy_mutex:
            self._follow_file(to_write=True)
            with self._unwatched():
                self.connection.close()  # Windows does not replace an open file.
                self._has_connection = False
                try:
                    rewrite(open_to_read(self.path, self.passphrase), passphrase)
                    self.passphrase = passphrase
                finally:
                    self._reconnect(self.path)

    def _start_writing(self) -> None:
        """Prepare a new connection, and catch up if its file is an older copy."""
        self.require_sound(PEOPLE_TABLES)
        place = place_of(self)
        if self._ledger is None or place != self.place:
            if self._ledger:
                self._ledger.close()
            self.place, self._writes, self._ledger = place, 0, open_ledger(self, place)
        watch_changes(self)
        behind = lags(self, self._ledger)
        if not behind and writes_at(self, place) < self._writes:
            behind = [Lag(place, self._writes)]
        is_new_here = not writes_at(self, place)
        with self.transaction():
            self.run("DELETE FROM settings WHERE false")  # Fails now if the file is unwritable.
            if behind:
                put_back(self, behind, self._ledger)
            elif is_new_here:
                restore_pen_data(self)  # Before backups that may hold it are dropped.
            if restored_from(self):
                self.set("backup_of", None)
        with suppress(StorageError):
            self._ledger.set("encrypted", bool(self.passphrase))
            if behind:
                remove_traces(self)

    def _mirror(self, ledger: Database) -> None:
        """A failure costs no take, so it is only logged. A damaged ledger is begun anew."""
        try:
            mirror(self, ledger)
        except StorageError as error:
            log_error(error)
            if isinstance(error, DamageError) and error.database is ledger:
                ledger.close()
                self._ledger = new_ledger(self, self.place)

    def _follow_file(self, to_write: bool) -> None:
        """Reconnect if another file has taken this one's place, or was written over it."""
        state = _state_of(self.path)
        if self._has_connection and not to_write and state in (None, self._file_state):
            return
        is_same_file = state and self._file_state and state[0] == self._file_state[0]
        if self._has_connection and is_same_file and not (to_write and self._must_reconnect):
            if state != self._file_state:
                self.connection.execute("PRAGMA shrink_memory")  # Forget the cached pages.
            if self._is_as_left():
                self._file_state = state
                return
        self._file_state = None
        with self._unwatched():
            self._reconnect(self.path)

    def _is_as_left(self) -> bool:
        """Whether the connection still sees this study, with all that was written through it."""
        try:
            study_id, writes = self.connection.execute(
                "SELECT (SELECT value ->> '$' FROM settings WHERE name = 'id'),"
                " coalesce((SELECT changed FROM writes WHERE place = ?), 0)",
                (self.place,),
            ).fetchone()
        except (sqlite.DatabaseError, UnicodeDecodeError):
            return False
        return bool(study_id == self._id and writes >= self._writes)

    def _reconnect(self, path: Path) -> None:
        """Open and lock the file anew."""
        self._must_reconnect = True
        if not path.exists():
            raise StorageError(MISSING.format(path=path))
        try:
            with closing(open_as_it_is(path, self.passphrase, "ro")) as found:
                is_ours = (found.id, found.passphrase) == (self._id, self.passphrase)
        except StorageError:
            raise
        except SigcapError:
            is_ours = False
        if not is_ours:
            raise StorageError(f"{path} is no longer this study: put the original back.")
        with self._copy_mutex:
            self._take_lock(path)
            connection = open_to_write(path, self.passphrase).connection
            self.connection.close()
            self.path = path
            self._use(connection)
            self._has_connection = True
        self._start_writing()
        self._must_reconnect = False

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        was_watching, self._is_watching = self._is_watching, False
        try:
            yield
        finally:
            self._is_watching = was_watching

    def _take_lock(self, path: Path) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None
        if self._takes_lock and os.path.isfile(path):  # noqa: PTH113 (never raises)
            self._lock = WriterLock(path)
            with suppress(OSError):  # A killed rewrite may have left a copy, even in the clear.
                delete_unfinished(path)

    def _release(self) -> None:
        for held in (self._lock, self._ledger):
            if held:
                held.close()
        self._lock = self._ledger = None


_FileState = tuple[tuple[int, int], int, int]  # Which file it is, its size and when it was changed.


def _state_of(path: Path) -> _FileState | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino), status.st_size, status.st_mtime_ns


def _up_to_date(path: Path, passphrase: str | None) -> Database:
    """A study to read. An older copy could give away someone who has withdrawn or refused since."""
    with ExitStack() as unless_returned:
        database = unless_returned.enter_context(closing(open_to_read(path, passphrase)))
        database.require_sound(PEOPLE_TABLES)
        if not lags(database):
            unless_returned.pop_all()
            return database
    try:
        Store(path, passphrase, read_only=False).close()
    except StorageError as error:
        message = f"{path.name} is an older copy, and could not be brought up to date. {error}"
        raise StorageError(message) from error
    return open_to_read(path, passphrase)
