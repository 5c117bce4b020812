"""The copies that the app makes of a study. Each is itself a study that can be opened."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.files import PARTIAL_FILE, STUDY_SUFFIX, app_folder
from sigcap.log import notices
from sigcap.study.errors import DamageError, PassphraseError
from sigcap.study.storage.absorbing import Absorber, absorbing, pass_on_withdrawals
from sigcap.study.storage.blobs import takes_with_new_damage
from sigcap.study.storage.connection import WriterLock, explained
from sigcap.study.storage.database import Database, new_file, now, path_text
from sigcap.study.storage.erasing import remove_traces
from sigcap.study.storage.ids import hashed_id
from sigcap.study.storage.kept_results import delete_kept_results
from sigcap.study.storage.ledger import all_ledgers, former_places
from sigcap.study.storage.places import (
    BACKUPS,
    backup_folders,
    backup_name,
    backup_prefix,
    find_backups,
    place_of,
    writes_at,
)
from sigcap.study.storage.recovery import lost_takes, restore_pen_data
from sigcap.study.storage.store import Store
from sigcap.study.storage.upgrade import open_to_read, open_to_write, rewrite

_backup_lock = threading.RLock()  # Making and cleaning backups must not overlap.

Reached = tuple[list[Path], list[Path]]
"""The backups that were dealt with, and the files and folders that could not be reached."""


class Backups:
    """One study's backups, as `study.backups`."""

    KEPT = 3  # How many of the latest stay.

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def folder(self) -> Path:
        """Where the next backup goes: the folder chosen last, or else the app's own."""
        chosen = self._store.setting("backup_folder")
        return Path(chosen) if chosen else app_folder("backups")

    def set_folder(self, folder: Path) -> None:
        """Choose the folder. Earlier ones are remembered, since a withdrawal must reach them."""
        if not folder.is_dir():
            raise SigcapError(f"There is no folder {folder}.")
        chosen = path_text(folder.resolve())
        with self._store.transaction():
            self._store.set("backup_folder", chosen)
            entry = hashed_id(f"{BACKUPS} {chosen}"), now(), chosen, BACKUPS
            self._store.run("INSERT OR IGNORE INTO exports VALUES (?, ?, ?, ?, NULL)", *entry)

    def make(self) -> Path:
        """Write a copy, verify all of it, and then delete all but the latest few.

        Saving can go on meanwhile. A damaged take is first restored from an earlier backup.
        """
        store = self._store
        store.require_no_transaction()
        with _backup_lock:
            folder = self.folder
            if not folder.is_dir():
                message = f"The backup folder {folder} is gone: connect it or choose another."
                raise SigcapError(message)
            if store.setting("backups_to_clean") and not store.read_only:
                self.clean()
            place = place_of(store)
            path = folder / backup_name(store.id, place, writes_at(store, place))
            with explained(folder):
                for interrupted in folder.glob(
                    f"{backup_prefix(store.id, place)}-*{PARTIAL_FILE}*"
                ):
                    interrupted.unlink()
            with new_file(path) as temporary:
                if damaged := self._copy_and_verify(temporary, path):
                    self._restore(damaged)
                    if self._copy_and_verify(temporary, path):
                        raise DamageError.of(store.path)
            older = [
                old for old in find_backups(store, place) if old.parent == folder and old != path
            ]
            for stale in older[self.KEPT - 1 :]:
                with suppress(OSError):  # Windows refuses while it is open.
                    stale.unlink()
            return path

    def clean(self) -> Reached:
        """Erase withdrawn signers from every backup, also those of studies merged into this one."""
        store = self._store

        def clean_file(path: Path) -> None:
            with closing(open_to_write(path, store.passphrase)) as backup:
                with absorbing(backup) as absorber:
                    pass_on_withdrawals(store, backup, absorber)
                remove_traces(backup)

        store.require_no_transaction()
        with _backup_lock:
            study_ids = store.id, *store.column("SELECT id FROM sources")
            prefixes = map(backup_prefix, study_ids)
            cleaned, missed = self._for_each(clean_file, backup_folders(store), prefixes)
            missed += delete_kept_results(study_ids)
            for ledger in all_ledgers(store):
                try:
                    self._clean_ledger(ledger)
                except SigcapError:
                    missed.append(ledger.path)
            store.set("backups_to_clean", bool(missed))
        return cleaned, missed

    def change_passphrase(self, new: str | None) -> list[Path]:
        """Change that of the backups and then the study's, so that a repeat finishes after a kill.

        Returns the backups that keep the old one, and the folders that could not be reached.
        """
        store, old = self._store, self._store.passphrase
        store.require_writable()
        store.require_no_transaction()
        with _backup_lock:
            # Found first, since they must be put back even if the study's drive is lost. Those of
            # another copy of the study are left, since it keeps its own passphrase.
            folders, every_backup = backup_folders(store), find_backups(store)
            own = [backup_prefix(store.id, at) for at in {place_of(store), *former_places(store)}]
            try:
                changed, missed = self._for_each(partial(_encrypt, old, new), folders, own)
                store.change_passphrase(new)
            except BaseException:  # A repair must be able to read them.
                self._for_each(partial(_encrypt, new, store.passphrase), folders, own)
                raise
        return sorted({*missed, *every_backup} - set(changed))

    def _copy_and_verify(self, temporary: Path, path: Path) -> list[str]:
        """Returns the takes whose pen data is damaged. Any other damage raises DamageError."""
        store = self._store
        temporary.write_bytes(b"")
        store.copy_into(temporary)
        try:
            with closing(open_to_write(temporary, store.passphrase)) as copy:
                if not copy.is_sound_but_for_pen_data():
                    raise DamageError.of(temporary)
                copy.set("backup_of", {"place": place_of(store), "path": path_text(path.resolve())})
                return takes_with_new_damage(copy)
        except DamageError as error:
            raise DamageError.of(store.path) from error

    def _restore(self, damaged: list[str]) -> None:
        store = self._store
        if store.read_only:
            raise DamageError.of(store.path)
        restore_pen_data(store, damaged)
        found = f"Damaged takes were found in {store.path.name}: {len(damaged)}."
        notices.warning(" ".join([found, *(lost_takes(store) or ["All have been restored."])]))

    def _clean_ledger(self, ledger: Database) -> None:
        with ledger.transaction():  # Not `absorbing`, since a ledger need not be a whole study.
            absorber = Absorber(ledger)
            pass_on_withdrawals(self._store, ledger, absorber)
            absorber.settle()
        ledger.compact()

    def _for_each(
        self, change: Callable[[Path], None], folders: Iterable[Path], prefixes: Iterable[str]
    ) -> Reached:
        """Change each backup with such a name under its lock, and delete the unfinished ones."""
        store = self._store
        changed, missed, wanted = [], [], tuple(prefixes)
        for folder in folders:
            try:
                names = sorted(path.name for path in folder.iterdir())
            except OSError:
                missed.append(folder)
                continue
            for path in (folder / name for name in names if name.startswith(wanted)):
                try:
                    if PARTIAL_FILE in path.name:
                        path.unlink(missing_ok=True)
                    elif path.suffix == STUDY_SUFFIX and path.resolve() != store.path:
                        with closing(WriterLock(path)):
                            change(path)
                        changed.append(path)
                except (SigcapError, OSError):
                    missed.append(path)
        return changed, missed


def _encrypt(old: str | None, new: str | None, path: Path) -> None:
    """A backup may have the new passphrase already, from a change that was cut off."""
    try:
        backup = open_to_read(path, old)
    except PassphraseError:
        backup = open_to_read(path, new)
    rewrite(backup, new)
