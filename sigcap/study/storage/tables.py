"""What schema.sql defines, and the SQL that gives each row its checksum."""

import zlib
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sigcap.study.storage.connection import sqlite

# Who took part and what they allowed. These are small enough to check at every opening.
PEOPLE_TABLES = (
    "settings", "writes", "protocols", "sources", "signers", "consents", "replies", "erased",
    "exports", "exported",
)  # fmt: skip
RECORD_TABLES = (*PEOPLE_TABLES, "visits", "skips", "assignments", "takes", "events")
PEN_TABLES = ("signatures", "recordings")
DERIVED_TABLES = ("tallies", "derived")


@dataclass(frozen=True, slots=True)
class TableLayout:
    name: str
    types: dict[str, str]  # By column, without the checksum.
    key: tuple[str, ...]

    @property
    def columns(self) -> str:
        return ", ".join(self.types)

    def key_of(self, row: Mapping[str, object]) -> tuple[object, ...]:
        return tuple(row[name] for name in self.key)

    @property
    def replace(self) -> str:
        """SQL that writes a row, given its values in the order of `columns`."""
        placeholders = ", ".join("?" * len(self.types))
        return f"REPLACE INTO {self.name} ({self.columns}) VALUES ({placeholders})"

    @property
    def has_listed_key(self) -> str:
        """A condition that holds for the rows whose keys are in its parameter, a JSON array."""
        parts = ", ".join(f"value ->> {index}" for index in range(len(self.key)))
        return f"({', '.join(self.key)}) IN (SELECT {parts} FROM json_each(?))"

    def checksum(self, row: str = "") -> str:
        """SQL for the checksum that a row should have. Text goes as bytes, in case it is none."""
        prefix = f"{row or self.name}."
        values = (
            f"CAST({prefix}{name} AS BLOB)" if kind == "TEXT" else prefix + name
            for name, kind in self.types.items()
        )
        return f"checksum({', '.join(values)})"

    @property
    def is_sound(self) -> str:
        """A condition that holds for the rows that are as they were written."""
        return f"{self.name}.checksum IS {self.checksum()}"

    @property
    def triggers(self) -> str:
        """Keep the checksums up to date, without mending that of a row that is damaged."""
        renew = f"UPDATE {self.name} SET checksum = {self.checksum()} WHERE rowid = new.rowid"
        return (
            f"CREATE TEMP TRIGGER {self.name}_inserted AFTER INSERT ON main.{self.name}"
            f" WHEN new.checksum IS NULL BEGIN {renew}; END;"
            f"CREATE TEMP TRIGGER {self.name}_updated AFTER UPDATE OF {self.columns}"
            f" ON main.{self.name} WHEN old.checksum IS {self.checksum('old')} BEGIN {renew}; END;"
        )


def checksum(*values: object) -> int:
    return zlib.crc32(repr(values).encode())


def sql_file(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


@cache
def layouts() -> dict[str, TableLayout]:
    """The tables that have checksums, by name."""
    found = {}
    with closing(sqlite.connect(":memory:")) as blank:
        blank.executescript(sql_file("schema.sql"))
        for table in (*RECORD_TABLES, *DERIVED_TABLES):
            query = "SELECT name, type, pk FROM pragma_table_info(?) WHERE name != 'checksum'"
            columns = blank.execute(query, (table,)).fetchall()
            key = tuple(name for name, _, in_key in columns if in_key)
            found[table] = TableLayout(table, {name: kind for name, kind, _ in columns}, key)
    return found


def schema_checksum(connection: sqlite.Connection) -> int:
    """Of the definitions of the tables and indexes, which a flipped bit can change too."""
    query = "SELECT CAST(sql AS BLOB) FROM main.sqlite_schema WHERE sql NOT NULL ORDER BY 1"
    return checksum(*(row[0] for row in connection.execute(query)))
