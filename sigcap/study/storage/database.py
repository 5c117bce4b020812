"""Reading and writing the tables of a study, from any thread, with every failure explained."""

import json
import os
import re
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigcap.errors import SigcapError
from sigcap.files import atomic_file, scratch_file
from sigcap.log import log_error
from sigcap.study.errors import DamageError, StorageError
from sigcap.study.storage.connection import (
    APPLICATION_ID,
    FORMAT_VERSION,
    Connection,
    Row,
    connect,
    explained,
    format_of,
    sqlite,
    uri,
)
from sigcap.study.storage.ids import hashed_id, new_id
from sigcap.study.storage.packing import is_intact
from sigcap.study.storage.rules import PEOPLE_VIEW
from sigcap.study.storage.tables import checksum, layouts, schema_checksum, sql_file

if TYPE_CHECKING:
    from sigcap.study.protocol import Protocol

NORMS_SETTING = "reference"  # The file format fixes this name.
MICROSECONDS_PER_DAY = 86_400_000_000

_BAD_DATA = re.compile("malformed JSON|Could not decode")


class Database:
    """A connection to the tables of schema.sql: in a study, a ledger or a file being made.

    `rows`, `row`, `value`, `column` and `setting` read. `run`, `insert`, `update` and `set` write,
    in the open transaction or else in one of their own. Failures of the disk and the file are
    raised as StorageError.

    Query `connection` only while holding `mutex`. A query that computes checksums holds SQLite's
    lock and waits for Python's, so another thread that does the reverse would hang the program.
    """

    def __init__(self, connection: Connection, path: Path, passphrase: str | None) -> None:
        self.path = path
        self.passphrase = passphrase
        self.mutex = threading.RLock()
        self._protocols: dict[str, Protocol] = {}
        self._use(connection)

    @staticmethod
    def blank(path: Path, passphrase: str | None, *, in_memory: bool = False) -> "Database":
        """Create the tables in an empty file, which the caller syncs once it is filled."""
        with explained(path):
            connection = connect(None, None) if in_memory else connect(path, passphrase)
            connection.executescript(
                "PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF;"
                f"BEGIN; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; {sql_file('schema.sql')} COMMIT;"
            )
        database = Database(connection, path, passphrase)
        database.set("schema", schema_checksum(connection))
        return database

    def _use(self, connection: Connection) -> None:
        """Add to a connection what the queries rely on. None of it is stored in the file."""
        self.connection = connection
        connection.create_function("checksum", -1, checksum, deterministic=True)
        connection.create_function("is_intact", 1, is_intact, deterministic=True)
        connection.create_function("hashed_id", 1, hashed_id, deterministic=True)
        try:
            with self._explained():
                is_prepared = connection.execute("SELECT 1 FROM temp.sqlite_schema").fetchone()
                attached = connection.execute(
                    "SELECT 1 FROM pragma_database_list WHERE name = 'old'"
                )
                self.is_format_1 = bool(attached.fetchone())  # See `upgrade`.
                if format_of(connection) == FORMAT_VERSION and not is_prepared:
                    triggers = (layout.triggers for layout in layouts().values())
                    connection.executescript(PEOPLE_VIEW + "".join(triggers))
        except BaseException:
            connection.close()
            raise

    def close(self) -> None:
        with self.mutex:
            self.connection.close()

    # Reading

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        with self.mutex:
            try:
                return self.connection.execute(sql, parameters).fetchall()
            except Exception:
                with self._explained():  # Only now, since entering it costs as much as a query.
                    raise

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.row(sql, *parameters)
        return None if row is None else row[0]

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def mapping(self, sql: str, *parameters: object) -> dict[Any, Any]:
        """The second column, by the first."""
        return {row[0]: row[1] for row in self.rows(sql, *parameters)}

    def setting(self, name: str) -> Any:
        with self.decoding():
            return json.loads(
                self.value("SELECT value FROM settings WHERE name = ?", name) or "null"
            )

    @property
    def id(self) -> str:
        return str(self.setting("id"))

    @property
    def protocol(self) -> "Protocol":
        """The version of the protocol that is in force."""
        return self.protocol_version(self.setting("protocol"))

    def protocol_version(self, protocol_id: str) -> "Protocol":
        from sigcap.study.protocol import Protocol  # Lazy: an analysis needs no pydantic.

        if protocol_id not in self._protocols:
            stored = self.value("SELECT settings FROM protocols WHERE id = ?", protocol_id)
            with self.decoding():
                origin = f"The protocol in {self.path.name}"
                self._protocols[protocol_id] = Protocol.of(json.loads(stored), origin)
        return self._protocols[protocol_id]

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several reads see one state. Writers wait meanwhile, so keep it short."""
        with self.mutex:
            self.execute("SAVEPOINT snapshot")
            try:
                yield
            finally:
                if self.in_transaction:
                    self.execute("RELEASE snapshot")

    # Writing

    @property
    def in_transaction(self) -> bool:
        return self.connection.in_transaction

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Transactions nest, and are on the disk when the outermost one ends."""
        with self.mutex:
            if self.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            finally:
                if self.in_transaction:
                    self.execute("ROLLBACK")

    def run(self, sql: str, *parameters: object) -> None:
        self.run_many(sql, [parameters])

    def run_many(self, sql: str, parameters: Iterable[Sequence[object]]) -> None:
        with self.transaction(), self._explained():
            self.connection.executemany(sql, parameters)

    def execute(self, sql: str, *parameters: object) -> None:
        """Run a statement that cannot be inside a transaction, such as PRAGMA, ATTACH or VACUUM."""
        self.rows(sql, *parameters)

    def insert(self, table: str, **values: object) -> None:
        placeholders = ", ".join("?" * len(values))
        self.run(
            f"INSERT INTO {table} ({', '.join(values)}) VALUES ({placeholders})", *values.values()
        )

    def update(self, table: str, row_id: str, **values: object) -> None:
        """Change a row, and count the change so that it holds against an older copy."""
        columns = "".join(f"{name} = ?, " for name in values)
        self.run(
            f"UPDATE {table} SET {columns} changed = changed + 1 WHERE id = ?",
            *values.values(),
            row_id,
        )

    def next_position(self, table: str, **among: object) -> int:
        """The position after that of every row of the table, or of those with these values."""
        condition = " AND ".join(f"{name} = ?" for name in among) or "true"
        query = f"SELECT max(position) FROM {table} WHERE {condition}"
        return int(self.value(query, *among.values()) or 0) + 1

    def set(self, name: str, value: object) -> None:
        self.run(
            "INSERT INTO settings (name, value) VALUES (?1, ?2) ON CONFLICT DO UPDATE"
            " SET value = ?2, changed = changed + 1 WHERE value != ?2",
            name,
            json.dumps(value),
        )

    def record_event(self, take_id: str, action: str, detail: str = "", event_id: str = "") -> None:
        """Add to a take's history."""
        position = self.next_position("events", take=take_id)
        row = event_id or new_id(), position, take_id, now(), action, detail
        self.run("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, NULL)", *row)

    def add_protocol(self, settings: Mapping[str, object]) -> None:
        """Put the next version of the protocol in force."""
        with self.transaction():
            version = (self.value("SELECT max(version) FROM protocols") or 0) + 1
            text = json.dumps(settings)
            protocol_id = hashed_id(f"{version} {text}")
            self.insert("protocols", id=protocol_id, version=version, made=now(), settings=text)
            self.set("protocol", protocol_id)

    def compact(self) -> None:
        """Rewrite the file, so that no trace of deleted rows stays between the live ones.

        A plain VACUUM would go through the system's temporary folder. The clean copy is written
        back and not renamed, since Windows does not replace a file that a reader has open.
        """
        with self.mutex, self._explained(), scratch_file(self.path) as clean:
            self.execute("VACUUM INTO ?", uri(clean, "rw"))
            with closing(connect(clean, self.passphrase, "ro")) as source:
                source.backup(self.connection)

    # Damage

    def require_sound(self, tables: Iterable[str]) -> None:
        """Raise DamageError unless these tables and their indexes are as they were written."""
        if not self.are_sound(tables):
            raise DamageError.of(self.path)

    def is_sound_but_for_pen_data(self) -> bool:
        """Whether every page, index and row is as it was written. This reads the whole file."""
        try:
            return self.are_sound(layouts()) and self.value("PRAGMA integrity_check(1)") == "ok"
        except DamageError:
            return False

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Report a row that cannot be decoded as damage, if it is that and not a bug."""
        try:
            yield
        except SigcapError:
            raise
        except Exception as error:
            self._blame_damage(error)
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with explained(self.path):
                yield
        except StorageError as error:
            error.database = error.database or self
            raise
        except sqlite.ProgrammingError:
            raise
        except sqlite.DatabaseError as error:
            self._blame_damage(error)
            raise

    def _blame_damage(self, error: Exception) -> None:
        """Format 1 had no checksums, so in rows that came from it damage cannot be ruled out."""
        from_format_1 = "SELECT 1 FROM settings WHERE name = 'upgraded' AND value = 'true'"
        is_about_data = not isinstance(error, sqlite.Error) or _BAD_DATA.search(str(error))
        if not self.are_sound(layouts()) or (is_about_data and self.value(from_format_1)):
            log_error(error)
            raise DamageError.of(self.path, self) from error

    def are_sound(self, tables: Iterable[str]) -> bool:
        def first(sql: str) -> object:
            row = self.connection.execute(sql).fetchone()
            return row and row[0]

        def is_schema_sound() -> bool:
            with self.mutex:
                stored = first("SELECT value FROM settings WHERE name = 'schema'")
                return stored == str(schema_checksum(self.connection))

        def is_sound(table: str) -> bool:
            with self.mutex:  # A table at a time, since saving waits meanwhile.
                return first(f"PRAGMA main.integrity_check({table})") == "ok" and not first(
                    f"SELECT 1 FROM {table} WHERE NOT {layouts()[table].is_sound}"
                )

        try:
            with explained(self.path):
                return is_schema_sound() and all(map(is_sound, tables))
        except (DamageError, sqlite.OperationalError):
            return False


@contextmanager
def new_database(
    path: Path, passphrase: str | None, *, replace: bool = False
) -> Iterator[Database]:
    """Yield empty tables to fill, which appear as the file `path` if the block succeeds."""
    with (
        new_file(path, replace=replace) as temporary,
        closing(Database.blank(temporary, passphrase)) as database,
    ):
        yield database


@contextmanager
def new_file(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """`atomic_file` for a study, with the disk's failures explained as a StorageError."""
    with explained(path.parent), atomic_file(path, replace_study=replace) as temporary:
        yield temporary


def path_text(path: Path) -> str:
    """A path as text that SQLite accepts, with any undecodable bytes replaced."""
    return os.fsencode(path).decode(errors="replace")


def now() -> int:
    """Microseconds since 1970. It is for showing and for dates, and never gives an order."""
    return time.time_ns() // 1000


def local_time(microseconds: int) -> datetime:
    return datetime.fromtimestamp(microseconds / 1e6, UTC).astimezone()


def local_day(microseconds: int) -> date:
    return local_time(microseconds).date()
