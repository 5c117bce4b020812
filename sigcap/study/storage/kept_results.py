"""What an analysis made of each writer, kept in the app's own folder for the next one.

An analysis only reads its study, which may be in use or on a read-only disk, so nothing goes into
that. Like a ledger, the file is encrypted with a key that only the study holds. The key also rests
on the code and on who has withdrawn: after a change in either, the file is begun anew.
"""

import hashlib
import json
import pickle
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sigcap.errors import SigcapError
from sigcap.files import app_folder, atomic_file
from sigcap.study.storage.connection import connect, sqlite
from sigcap.study.storage.database import Database
from sigcap.study.storage.ledger import raw_key
from sigcap.version import code_digest


class KeptResult(NamedTuple):
    fingerprint: str  # Of the takes that it was made from.
    value: Any


class KeptResults:
    """The results of one piece of work on one study. A failure to keep them is no error.

    `found` has those of the last time, by code. If `is_current`, the study has not been written to
    since. Otherwise each holds only if its fingerprint still does.
    """

    def __init__(self, study: Database, work: object) -> None:
        self._study, self._key, self._state = study, _key(study), _state(study)
        self._work = hashlib.sha256(pickle.dumps(work)).hexdigest()
        state, content = self._stored().get(self._work, (None, None))
        self.found: dict[str, KeptResult] = pickle.loads(content) if content else {}
        self.is_current = bool(state) and state == self._state

    def keep(self, results: dict[str, KeptResult]) -> None:
        """Replace those that were found, unless someone has withdrawn in the meantime."""
        if _key(self._study) != self._key:
            return
        stored = self._stored() | {self._work: (self._state, pickle.dumps(results))}
        with (
            suppress(OSError, SigcapError, sqlite.DatabaseError),
            # Being encrypted, the old file looks like a study.
            atomic_file(_path(self._study.id), replace_study=True) as temporary,
            closing(connect(temporary, self._key)) as file,
        ):
            file.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "CREATE TABLE results (work, state, content)"
            )
            rows = ((work, *entry) for work, entry in stored.items())
            file.executemany("INSERT INTO results VALUES (?, ?, ?)", rows)

    def _stored(self) -> dict[str, tuple[str, bytes]]:
        """By work. Nothing if the file is missing, damaged or under another key."""
        with (
            suppress(OSError, sqlite.DatabaseError, MemoryError),  # SQLCipher's for a bad page.
            closing(connect(_path(self._study.id), self._key, "ro")) as file,
        ):
            return {row[0]: (row[1], row[2]) for row in file.execute("SELECT * FROM results")}
        return {}


def delete_kept_results(study_ids: Iterable[str]) -> list[Path]:
    """Delete what this computer keeps of these studies. Returns the files that it could not."""
    missed = []
    with suppress(OSError):
        for kept in map(_path, study_ids):
            for path in kept.parent.glob(f"{kept.name}*"):  # Unfinished ones too.
                try:
                    path.unlink(missing_ok=True)
                except OSError:
                    missed.append(path)
    return missed


def _path(study_id: str) -> Path:
    return app_folder("results") / f"{study_id[:12]}.results"


def _key(study: Database) -> str:
    withdrawn = study.column("SELECT id FROM signers WHERE withdrawn NOT NULL ORDER BY id")
    return raw_key(study, f"results {code_digest()} {withdrawn}")


def _state(study: Database) -> str:
    """What changes whenever the study does, or "" if that cannot be told."""
    writes = study.value("SELECT total(changed) FROM writes")  # The file's clock may be coarse.
    try:
        file = study.path.stat()
    except OSError:
        return ""
    state = [writes, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns]
    return "" if study.in_transaction else json.dumps(state)
