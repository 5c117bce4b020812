"""Opening a study of any released format, and rewriting one in the current format.

To be read, a study of format 1 is left as it is: `upgrade.sql` copies its rows into memory, and its
pen data is read from the file. To be changed, it is rewritten from there, and replaced at a stroke.
"""

from contextlib import closing
from pathlib import Path
from shutil import copymode

from sigcap.study.errors import DamageError
from sigcap.study.storage.blobs import LACKS_PEN_DATA, copy_pen_data, mark_losses
from sigcap.study.storage.connection import (
    FORMAT_VERSION,
    connect_to_study,
    explained,
    format_of,
    key_literal,
    sqlite,
    uri,
)
from sigcap.study.storage.database import Database, new_database
from sigcap.study.storage.tables import RECORD_TABLES, layouts, sql_file
from sigcap.study.storage.tallies import recount_everyone


def open_to_read(path: Path, passphrase: str | None) -> Database:
    database = open_as_it_is(path, passphrase, "ro")
    if format_of(database.connection) == FORMAT_VERSION:
        return database
    database.close()
    return _view_of_format_1(path, database.passphrase)


def open_to_write(path: Path, passphrase: str | None) -> Database:
    """The caller holds the study's lock."""
    database = open_as_it_is(path, passphrase, "rw")
    if format_of(database.connection) == FORMAT_VERSION:
        return database
    with closing(database):
        database.run("DELETE FROM settings WHERE false")  # A read-only file is not replaced.
    rewrite(_view_of_format_1(path, database.passphrase), database.passphrase)
    return open_as_it_is(path, passphrase, "rw")


def open_as_it_is(path: Path, passphrase: str | None, mode: str) -> Database:
    connection, is_encrypted = connect_to_study(path, passphrase, mode)
    return Database(connection, path, passphrase if is_encrypted else None)


def rewrite(source: Database, passphrase: str | None) -> None:
    """Close a study, and replace its file with one in the current format and with this key."""
    with new_database(source.path, passphrase, replace=True) as new, closing(source):
        if not source.is_sound_but_for_pen_data():
            raise DamageError.of(source.path)
        with new.transaction():
            for table in RECORD_TABLES:
                layout = layouts()[table]
                new.run_many(layout.replace, source.rows(f"SELECT {layout.columns} FROM {table}"))
            copy_pen_data(source, new, new.column("SELECT id FROM takes ORDER BY position"))
            mark_losses(new, new.column(f"SELECT id FROM takes WHERE {LACKS_PEN_DATA}"))
            recount_everyone(new)
        copymode(source.path, new.path)


def _view_of_format_1(path: Path, passphrase: str | None) -> Database:
    memory = Database.blank(path, passphrase, in_memory=True).connection
    try:
        with explained(path):
            memory.execute(f"ATTACH ? AS old KEY {key_literal(passphrase)}", (uri(path, "ro"),))
            memory.executescript(f"BEGIN; {sql_file('upgrade.sql')} COMMIT;")
        view = Database(memory, path, passphrase)
        with view.decoding():
            recount_everyone(view)
    except BaseException as error:
        memory.close()
        if isinstance(error, sqlite.Error):  # What format 1 wrote passes every statement.
            raise DamageError.of(path) from error
        raise
    return view
