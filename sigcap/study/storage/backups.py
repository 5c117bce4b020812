"""The copies that the app makes of a study, each itself a study that can be opened."""

import hashlib
import os
import platform
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sigcap.errors import SigcapError
from sigcap.files import app_folder
from sigcap.study.storage.connection import explained
from sigcap.study.storage.erasing import pass_on_withdrawals
from sigcap.study.storage.store import SUFFIX, Store

if TYPE_CHECKING:
    from sigcap.study.study import Study

KEPT = 3
_one_at_a_time = threading.RLock()


def backup_folder(study: "Study") -> Path:
    chosen = study.store.setting("backup_folders")
    return Path(chosen[-1]) if chosen else app_folder("backups")


def set_backup_folder(study: "Study", folder: Path) -> None:
    """Earlier folders are remembered, since a withdrawal has to reach the backups in them."""
    if not folder.is_dir():
        raise SigcapError(f"There is no folder {folder}.")
    chosen = str(folder.resolve())
    earlier = [name for name in study.store.setting("backup_folders") or [] if name != chosen]
    study.store.set("backup_folders", [*earlier, chosen])


def back_up(study: "Study") -> Path:
    """Make a consistent copy and drop all but the latest few. Saving can go on meanwhile."""
    with _one_at_a_time:
        folder = backup_folder(study)
        if not folder.is_dir():
            raise SigcapError(f"The backup folder {folder} is gone: connect it or choose another.")
        if study.store.setting("backups_to_clean") and not study.store.read_only:
            clean_backups(study)
        series = _series(study.store)
        path = folder / f"{series}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{SUFFIX}"
        with explained(folder):
            for interrupted in folder.glob(f"{series}-*.partial*"):
                interrupted.unlink()
            study.store.copy_to(path)
            older = sorted(set(folder.glob(f"{series}-*{SUFFIX}")) - {path}, reverse=True)
        for stale in older[KEPT - 1 :]:
            with suppress(OSError):  # On Windows, while someone has it open. It goes next time.
                stale.unlink()
        return path


def backups_of(store: Store, chosen_folders: Iterable[str]) -> list[Path]:
    """This station's first, and the latest first. The study's own drive may be gone."""
    series = _series(store)
    found: list[Path] = []
    for folder in _folders(chosen_folders):
        with suppress(OSError):
            found += folder.glob(f"{_prefix(store.id)}*{SUFFIX}")
    return sorted(
        found,
        key=lambda path: (path.name.startswith(series), path.name[len(series) :]),
        reverse=True,
    )


def clean_backups(study: "Study") -> tuple[list[Path], list[Path]]:
    """Carry withdrawals into the backups. Returns those done, and what could not be reached."""
    store = study.store
    done, missed = [], []
    ids = {store.id, *store.column("SELECT id FROM sources")}
    with _one_at_a_time:
        for folder in _folders(store.setting("backup_folders") or []):
            try:
                names = sorted(path.name for path in folder.iterdir())
            except OSError:
                missed.append(folder)
                continue
            ours = tuple(map(_prefix, ids))
            for path in (folder / name for name in names if name.startswith(ours)):
                try:
                    done += _clean(store, path)
                except (SigcapError, OSError):
                    missed.append(path)
        store.set("backups_to_clean", bool(missed))
    return done, missed


def _prefix(study_id: str) -> str:
    return f"backup-{study_id[:12]}-"


def _series(store: Store) -> str:
    """Copies of one study on several stations may share a folder, and each keeps its own few."""
    place = hashlib.sha256(os.fsencode(f"{platform.node()} {store.path}")).hexdigest()[:4]
    return _prefix(store.id) + place


def _folders(chosen: Iterable[str]) -> set[Path]:
    return {app_folder("backups"), *map(Path, chosen)}


def _clean(store: Store, path: Path) -> list[Path]:
    if ".partial" in path.name:
        path.unlink(missing_ok=True)
    elif path.suffix == SUFFIX and path.resolve() != store.path:
        with closing(Store(path, store.passphrase, read_only=False)) as copy:
            pass_on_withdrawals(store, copy)
        return [path]
    return []
