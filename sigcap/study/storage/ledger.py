"""A second record of what was written to a study at one place, kept in the app's own folder.

It has every row that was written there, and the pen data of the latest takes. From it and the
backups, a study is put right that was replaced by an older copy, damaged or unplugged.

A ledger is encrypted with a key that only the study holds, so it is worthless without that.
"""

import hashlib
import json
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

from sigcap.files import app_folder
from sigcap.study.errors import DamageError, StorageError
from sigcap.study.storage.connection import FORMAT_VERSION, connect, explained, format_of, sqlite
from sigcap.study.storage.database import Database, path_text
from sigcap.study.storage.rules import LISTED
from sigcap.study.storage.tables import PEN_TABLES, PEOPLE_TABLES, RECORD_TABLES, layouts

LATEST_TAKES = 1000  # Twenty visits, and some 12 MB.
_SUFFIX = ".ledger"
_KEYS_PER_STEP = 2000


def watch_changes(study: Database) -> None:
    """Have the keys of all changed rows listed in a temporary table, for `mirror`."""
    keys = {table: layouts()[table].key for table in RECORD_TABLES}
    script = ["CREATE TEMP TABLE touched (name TEXT, key TEXT);"]
    for table, key in (keys | dict.fromkeys(PEN_TABLES, ("take",))).items():
        for event, rows in {"INSERT": "new", "DELETE": "old", "UPDATE": "old new"}.items():
            values = (
                f"('{table}', json_array({', '.join(f'{row}.{name}' for name in key)}))"
                for row in rows.split()
            )
            script.append(
                f"CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON main.{table}"
                f" BEGIN INSERT INTO touched VALUES {', '.join(values)}; END;"
            )
    study.connection.executescript("".join(script))


def mirror(study: Database, ledger: Database) -> None:
    """Copy the changed rows. After a failure they stay listed, for the next time."""
    with ledger.transaction():
        for table, listed in study.rows(
            "SELECT name, json_group_array(DISTINCT key) FROM touched GROUP BY name"
        ):
            keys = [json.loads(key) for key in json.loads(listed)]
            if table in PEN_TABLES:
                _mirror_pen_data(study, ledger, table, [take for (take,) in keys])
            else:
                _mirror_rows(study, ledger, table, keys)
    study.execute("DELETE FROM touched")


def open_ledger(study: Database, place: str) -> Database:
    """The study's ledger at this place, made if need be: in memory, if the folder will not do."""
    try:
        return _open(study, _path(study, place)) or new_ledger(study, place)
    except (StorageError, OSError):
        return _started(study, Database.blank(study.path, None, in_memory=True))


def new_ledger(study: Database, place: str) -> Database:
    """As `open_ledger`, but any ledger that was there is discarded."""
    try:
        path = _path(study, place)
        path.unlink(missing_ok=True)
        path.touch(0o600)
        ledger = Database.blank(path, _key(study))
    except (StorageError, OSError):
        ledger = Database.blank(study.path, None, in_memory=True)
    return _started(study, ledger)


def find_ledger(study: Database, place: str) -> Database | None:
    try:
        return _open(study, _path(study, place))
    except (StorageError, OSError):
        return None


def all_ledgers(study: Database) -> Generator[Database, None, None]:
    """Those of every copy of the study that this computer has written to, each open in its turn."""
    try:
        paths = sorted(app_folder("ledgers").glob(f"{study.id[:12]}-*{_SUFFIX}"))
    except OSError:
        return
    for path in paths:
        if ledger := find_ledger(study, _place_in(path)):
            with closing(ledger):
                yield ledger


def other_copy(study: Database, ledger: Database) -> Path | None:
    """The file that a ledger belongs to, if that still exists and is not this study's own."""
    path = Path(ledger.setting("path") or study.path)
    return path if path != study.path and path.is_file() else None


def former_places(study: Database) -> list[str]:
    """Where this computer has written to the study, and no other copy of it lies now."""
    ledgers = all_ledgers(study)
    return [_place_in(ledger.path) for ledger in ledgers if not other_copy(study, ledger)]


def raw_key(study: Database, purpose: str) -> str:
    """A key that only the study holds. Unlike a passphrase, it needs no slow derivation."""
    secret = f"{purpose} {study.id} {study.setting('created')}"
    return f"x'{hashlib.sha256(secret.encode()).hexdigest()}'"


def _started(study: Database, ledger: Database) -> Database:
    with suppress(StorageError), ledger.transaction():
        for table in PEOPLE_TABLES:
            layout = layouts()[table]
            query = f"SELECT {layout.columns} FROM {table} WHERE {layout.is_sound}"
            ledger.run_many(layout.replace, study.rows(query))
        ledger.set("encrypted", bool(study.passphrase))
        ledger.set("path", path_text(study.path))
    return ledger


def _open(study: Database, path: Path) -> Database | None:
    """None if there is no such ledger, or it is damaged. It is not synced, so that can happen."""
    if not path.is_file():
        return None
    try:
        with explained(path):
            ledger = Database(connect(path, _key(study)), path, _key(study))
    except (DamageError, sqlite.DatabaseError):
        return None
    with suppress(DamageError, sqlite.DatabaseError):
        ledger.connection.executescript("PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF")
        if format_of(ledger.connection) == FORMAT_VERSION and ledger.are_sound(["writes"]):
            return ledger
    ledger.close()
    return None


def _mirror_rows(study: Database, ledger: Database, table: str, keys: list[object]) -> None:
    layout = layouts()[table]
    for start in range(0, len(keys), _KEYS_PER_STEP):
        listed = json.dumps(keys[start : start + _KEYS_PER_STEP])
        rows = study.rows(f"SELECT * FROM {table} WHERE {layout.has_listed_key}", listed)
        ledger.run(f"DELETE FROM {table} WHERE {layout.has_listed_key}", listed)
        ledger.run_many(f"INSERT INTO {table} VALUES ({'?, ' * len(layout.types)}?)", rows)


def _mirror_pen_data(study: Database, ledger: Database, table: str, take_ids: list[str]) -> None:
    """An imported take is left out, since it can be imported again."""
    listed = json.dumps(take_ids)
    ledger.run(f"DELETE FROM {table} WHERE take IN {LISTED}", listed)
    latest = study.rows(
        f"SELECT take, data FROM {table} WHERE take IN (SELECT id FROM takes WHERE origin = 'visit'"
        f" AND id IN {LISTED} ORDER BY position DESC LIMIT ?) ORDER BY rowid",
        listed,
        LATEST_TAKES,
    )
    ledger.run_many(f"INSERT INTO {table} VALUES (?, ?)", latest)
    oldest_kept = f"(SELECT max(rowid) FROM {table}) - {LATEST_TAKES - 1}"
    ledger.run(f"DELETE FROM {table} WHERE rowid < {oldest_kept}")


def _path(study: Database, place: str) -> Path:
    return app_folder("ledgers") / f"{study.id[:12]}-{place}{_SUFFIX}"


def _place_in(path: Path) -> str:
    return path.stem.partition("-")[2]


def _key(study: Database) -> str:
    return raw_key(study, "ledger")
