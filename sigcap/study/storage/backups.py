"""The copies that the app makes of a study. Each is itself a study that can be opened."""

import hashlib
import os
import platform
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.files import PARTIAL_FILE, app_folder
from sigcap.study.storage.connection import explained
from sigcap.study.storage.erasing import pass_on_withdrawals
from sigcap.study.storage.store import SUFFIX, Store

_backup_lock = threading.RLock()  # Making and cleaning backups must not overlap.


class Backups:
    """One study's backups, as `study.backups`."""

    KEPT = 3  # How many of the latest stay.

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def folder(self) -> Path:
        """Where the next backup goes: the folder chosen last, or else the app's own."""
        chosen = self._chosen_folders()
        return Path(chosen[-1]) if chosen else app_folder("backups")

    def set_folder(self, folder: Path) -> None:
        """Choose the folder. Earlier ones are remembered, since a withdrawal must reach them."""
        if not folder.is_dir():
            raise SigcapError(f"There is no folder {folder}.")
        chosen = str(folder.resolve())
        earlier = [name for name in self._chosen_folders() if name != chosen]
        self._store.set("backup_folders", [*earlier, chosen])

    def make(self) -> Path:
        """Write a consistent copy and delete all but the latest few. Saving can go on meanwhile."""
        store = self._store
        with _backup_lock:
            folder = self.folder
            if not folder.is_dir():
                message = f"The backup folder {folder} is gone: connect it or choose another."
                raise SigcapError(message)
            if store.setting("backups_to_clean") and not store.read_only:
                self.clean()
            prefix = _series_prefix(store)
            path = folder / f"{prefix}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{SUFFIX}"
            with explained(folder):
                for interrupted in folder.glob(f"{prefix}-*{PARTIAL_FILE}*"):
                    interrupted.unlink()
                store.copy_to(path)
                older = sorted(set(folder.glob(f"{prefix}-*{SUFFIX}")) - {path}, reverse=True)
            for stale in older[self.KEPT - 1 :]:
                with suppress(
                    OSError
                ):  # Windows refuses while it is open; the next backup retries.
                    stale.unlink()
            return path

    def clean(self) -> tuple[list[Path], list[Path]]:
        """Erase withdrawn signers from every backup, also those of studies merged into this one.

        Returns the backups that were cleaned, and the files and folders that could not be reached.
        """
        store = self._store
        cleaned, missed = [], []
        prefixes = tuple(map(_study_prefix, {store.id, *store.column("SELECT id FROM sources")}))
        with _backup_lock:
            for folder in _all_folders(self._chosen_folders()):
                try:
                    names = sorted(path.name for path in folder.iterdir())
                except OSError:
                    missed.append(folder)
                    continue
                for path in (folder / name for name in names if name.startswith(prefixes)):
                    try:
                        if PARTIAL_FILE in path.name:
                            path.unlink(missing_ok=True)
                        elif path.suffix == SUFFIX and path.resolve() != store.path:
                            self._clean_file(path)
                            cleaned.append(path)
                    except (SigcapError, OSError):
                        missed.append(path)
            store.set("backups_to_clean", bool(missed))
        return cleaned, missed

    def _clean_file(self, path: Path) -> None:
        with closing(Store(path, self._store.passphrase, read_only=False)) as backup:
            pass_on_withdrawals(self._store, backup)

    def _chosen_folders(self) -> list[str]:
        return self._store.setting("backup_folders") or []


def find_backups(store: Store, chosen_folders: Iterable[str]) -> list[Path]:
    """This station's backups and then the others', each newest first.

    It does not read the study, whose drive may be gone.
    """
    prefix = _series_prefix(store)
    found: list[Path] = []
    for folder in _all_folders(chosen_folders):
        with suppress(OSError):
            found += folder.glob(f"{_study_prefix(store.id)}*{SUFFIX}")
    return sorted(
        found,
        key=lambda path: (path.name.startswith(prefix), path.name[len(prefix) :]),
        reverse=True,
    )


def _study_prefix(study_id: str) -> str:
    return f"backup-{study_id[:12]}-"


def _series_prefix(store: Store) -> str:
    """Copies of one study on several stations may share a folder, and each keeps its own few."""
    location = hashlib.sha256(os.fsencode(f"{platform.node()} {store.path}")).hexdigest()[:4]
    return _study_prefix(store.id) + location


def _all_folders(chosen: Iterable[str]) -> set[Path]:
    return {app_folder("backups"), *map(Path, chosen)}
