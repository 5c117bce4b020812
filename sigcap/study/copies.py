"""The record of all that holds a signer's data outside the study, for a withdrawal to name."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.study.signers import Signers
from sigcap.study.storage.absorbing import Absorber, read_rows
from sigcap.study.storage.database import Database, local_time, now, path_text
from sigcap.study.storage.ids import new_id
from sigcap.study.storage.ledger import all_ledgers, open_ledger, other_copy
from sigcap.study.storage.places import is_backup, place_of
from sigcap.study.storage.rules import LISTED
from sigcap.study.storage.store import Store
from sigcap.study.storage.upgrade import open_to_read

# These stand in place of a file format.
STUDY_COPY = "study"  # Another study that holds the same signers.
MISFILED = "misfiled"  # Such a study, from before a visit was reassigned to them.
MEASURES_ONLY = "measures"  # A report that names a signer but shows none of their signatures.
UNFINISHED = "unfinished"  # An export or a merge that is still being written, or was killed.
DAMAGED = "damaged"  # The study as it was before a repair.


@dataclass(frozen=True, slots=True)
class Copy:
    """A copy of someone's data that a withdrawal cannot erase."""

    path: str
    format: str
    made: datetime

    @property
    def advice(self) -> str:
        if self.format == STUDY_COPY:
            return f"The study {self.path} also holds their takes: withdraw them there too."
        if self.format == MISFILED:
            return (
                f"The study {self.path} holds takes of theirs under another code: delete it, or "
                "replace it by its merge with this one."
            )
        if self.format == UNFINISHED:
            return f"The unfinished copy at {self.path} may hold their takes: delete it."
        if self.format == DAMAGED:
            return f"The damaged file {self.path} may hold their takes: delete it."
        if self.format == MEASURES_ONLY:
            return (
                f"The results of {self.made:%Y-%m-%d} at {self.path}, and any tables beside them, "
                "list their code and measures: write them again, and tell whoever received them."
            )
        return (
            f"The {self.format} export of {self.made:%Y-%m-%d} at {self.path} still holds their "
            "takes: delete it, and tell whoever received it."
        )

    @property
    def is_gone(self) -> bool:
        """Only a file that nobody was given can be known to be gone, if its drive is here."""
        path = Path(self.path)
        return self.format in (UNFINISHED, DAMAGED) and path.parent.is_dir() and not path.exists()


class Copies:
    """A study's record of copies, as `study.copies`.

    It can be added to through a read-only study too, even while another program is collecting.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def log(self, path: Path, kind: str, codes: Iterable[str], *, published: bool = False) -> str:
        """Record whose data is at `path`, and return the entry's id.

        Raises SigcapError if one of them has withdrawn by now or, for a copy that is to be
        `published`, has refused that. Call it before the copy gets its name.
        """
        if published and is_backup(self._store):
            raise SigcapError(
                "A backup knows of no refusal since it was made: copy it out of its folder, and "
                "publish from the copy."
            )
        signers = Signers(self._store)
        people = {signers.identify(code): code for code in set(codes)}
        with self._store.briefly_writable() as store, store.transaction():
            allowed = store.mapping("SELECT id, published FROM people")
            for person, code in people.items():
                if person not in allowed or (published and not allowed[person]):
                    change = "refused publication" if person in allowed else "withdrawn"
                    raise SigcapError(
                        f"{code} has {change} meanwhile, so {path.name} was not written: try again."
                    )
            return add_entry(store, path, kind, people)

    @contextmanager
    def unfinished(self, temporary: Path, codes: Iterable[str]) -> Iterator[None]:
        """Record a temporary path while it exists, in case a kill leaves it behind."""
        entry = self.log(temporary, UNFINISHED, codes)
        try:
            yield
        finally:
            if not temporary.exists():
                with self._store.briefly_writable() as store, store.transaction():
                    store.run("DELETE FROM exported WHERE export = ?", entry)
                    store.run("DELETE FROM exports WHERE id = ?", entry)

    def log_in_ledger(self, path: Path, kind: str) -> None:
        """Record a copy of everybody on this computer alone, and leave the study unchanged."""
        store = self._store
        people = store.column("SELECT id FROM people")
        with closing(open_ledger(store, place_of(store))) as ledger, ledger.transaction():
            add_entry(ledger, path, kind, people)

    def gather(self, person: str) -> None:
        """Learn what this computer's ledgers know: other copies of the study, and their copies."""
        store = self._store
        ids = json.dumps(store.column("SELECT id FROM signers WHERE ? IN (id, same_as)", person))
        theirs = f"SELECT export FROM exported WHERE signer IN {LISTED}"
        with store.transaction():
            absorber = Absorber(store)
            for ledger in all_ledgers(store):
                for rows in read_rows(ledger, "exports", salvage=True):
                    absorber.add("exports", rows)
                for export in ledger.column(theirs, ids):
                    entry = "SELECT ?, id, NULL FROM exports WHERE id = ?"
                    store.run(f"INSERT OR IGNORE INTO exported {entry}", person, export)
                if path := other_copy(store, ledger):
                    add_entry(store, path, STUDY_COPY, [person])

    def of(self, person: str) -> list[Copy]:
        """What still holds this person's data, or may."""
        rows = self._store.rows(
            "SELECT path, format, max(made) FROM exports JOIN exported ON export = id"
            " WHERE signer = ? AND path != ? GROUP BY path, format ORDER BY min(exports.rowid)",
            person,
            path_text(self._store.path),
        )
        copies = (Copy(path, kind, local_time(made)) for path, kind, made in rows)
        checked = (self._as_found(copy, person) for copy in copies if not copy.is_gone)
        return list(filter(None, checked))

    def _as_found(self, copy: Copy, person: str) -> Copy | None:
        """Look into a study that is at hand. None if it does not hold the person."""
        store = self._store
        if copy.format != STUDY_COPY:
            return copy
        refiled = store.column(
            "SELECT take FROM erased WHERE refiled AND ? IN (owner, forger)", person
        )
        try:
            with closing(open_to_read(Path(copy.path), store.passphrase)) as other:
                if other.value(
                    f"SELECT 1 FROM takes WHERE id IN {LISTED}"
                    " AND signer IS NOT ?2 AND target IS NOT ?2",
                    json.dumps(refiled),
                    person,
                ):
                    return replace(copy, format=MISFILED)
                if row := other.row("SELECT withdrawn FROM signers WHERE id = ?", person):
                    return copy if row["withdrawn"] is None else None
                # Another study may know a data set's writer by another id.
                return None if other.id == store.id else copy
        except SigcapError:
            return copy


def add_entry(store: Database, path: Path, kind: str, people: Iterable[str]) -> str:
    entry = new_id()
    store.insert("exports", id=entry, made=now(), path=path_text(path.resolve()), format=kind)
    rows = ((person, entry) for person in people)
    store.run_many("INSERT INTO exported (signer, export) VALUES (?, ?)", rows)
    return entry
