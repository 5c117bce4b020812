"""What an analysis made of each writer, kept in the app's own folder for the next one.

An analysis only reads its study, which may be in use or on a read-only disk, so nothing goes into
that. Like a ledger, the file is encrypted with a key that only the study holds. The key also rests
on the code and on who has withdrawn: after a change in either, the file is begun anew.
"""

import hashlib
import json
import pickle
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sigcap.errors import SigcapError
from sigcap.files import app_folder, atomic_file
from sigcap.study.storage.connection import Row, connect, sqlite
from sigcap.study.storage.database import Database
from sigcap.study.storage.ledger import raw_key
from sigcap.version import code_digest


class KeptResults:
    """The last results of one class of work on one study. A failure to keep them is no error.

    They are found only if the work and its `settings` are the same again. `fingerprints` are those
    of the takes that they were made from, by code. If `is_current`, the study has not been written
    to since.
    """

    def __init__(self, study: Database, work: object, settings: object) -> None:
        self._study, self._key, self._state = study, _key(study), _state(study)
        self._file = study.id, type(work).__name__
        self._work = hashlib.sha256(pickle.dumps((work, settings))).hexdigest()
        state, content = self._stored() or (None, None)
        self._values: dict[str, Any]
        self.fingerprints: dict[str, str]
        self._values, self.fingerprints = pickle.loads(content) if content else ({}, {})
        self.is_current = bool(state) and state == self._state

    def unchanged(self, fingerprints: Mapping[str, str]) -> dict[str, Any]:
        """The results that still hold, given the writers' present fingerprints."""
        pairs = self.fingerprints.items()
        return {code: self._values[code] for code, then in pairs if then == fingerprints.get(code)}

    def keep(self, values: Mapping[str, Any], fingerprints: Mapping[str, str]) -> None:
        """Keep those that have a fingerprint, unless someone has withdrawn in the meantime."""
        if _key(self._study) != self._key:
            return
        sound = {code: fingerprints[code] for code in values if fingerprints[code]}
        content = pickle.dumps(({code: values[code] for code in sound}, sound))
        with (
            suppress(OSError, SigcapError, sqlite.DatabaseError),
            # Being encrypted, the old file looks like a study.
            atomic_file(_path(*self._file), replace_study=True) as temporary,
            closing(connect(temporary, self._key)) as file,
        ):
            file.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "CREATE TABLE results (work, state, content)"
            )
            file.execute("INSERT INTO results VALUES (?, ?, ?)", (self._work, self._state, content))

    def _stored(self) -> Row | None:
        """None if the file is missing, damaged, under another key or of other work."""
        with (
            suppress(OSError, sqlite.DatabaseError, MemoryError),  # SQLCipher's for a bad page.
            closing(connect(_path(*self._file), self._key, "ro")) as file,
        ):
            query = "SELECT state, content FROM results WHERE work = ?"
            return next(iter(file.execute(query, [self._work])), None)
        return None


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


def _path(study_id: str, work: str = "") -> Path:
    return app_folder("results") / f"{study_id[:12]}.results.{work}"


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
