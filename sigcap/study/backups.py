"""The copies that the app makes of a study, each itself a study that can be opened."""

import hashlib
import platform
import threading
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.folders import app_folder
from sigcap.study.connection import explained
from sigcap.study.erasing import pass_on_withdrawals
from sigcap.study.store import Store
from sigcap.study.study import SUFFIX, Study

KEPT = 3
_one_at_a_time = threading.RLock()


def backup_folder(study: Study) -> Path:
    chosen = study.store.setting("backup_folders")
    return Path(chosen[-1]) if chosen else app_folder("backups")


def set_backup_folder(study: Study, folder: Path) -> None:
    """Earlier folders are remembered, since a withdrawal has to reach the backups in them."""
    if not folder.is_dir():
        raise SigcapError(f"There is no folder {folder}.")
    chosen = str(folder.resolve())
    earlier = [name for name in study.store.setting("backup_folders") or [] if name != chosen]
    study.store.set("backup_folders", [*earlier, chosen])


def back_up(study: Study) -> Path:
    """Make a consistent copy and drop all but the latest few. Saving can go on meanwhile."""
    with _one_at_a_time:
        folder = backup_folder(study)
        if not folder.is_dir():
            raise SigcapError(f"The backup folder {folder} is gone: connect it or choose another.")
        if study.store.setting("backups_to_clean") and not study.store.read_only:
            clean_backups(study)
        # Copies of one study on several stations may share a folder, and each keeps its own few.
        place = hashlib.sha256(f"{platform.node()} {study.path}".encode()).hexdigest()[:4]
        series = f"{study.store.id[:12]}-{place}"
        path = folder / f"backup-{series}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{SUFFIX}"
        with explained(folder):
            for interrupted in folder.glob(f"backup-{series}-*.partial*"):
                interrupted.unlink()
            study.store.copy_to(path)
            older = sorted(set(folder.glob(f"backup-{series}-*{SUFFIX}")) - {path}, reverse=True)
            for stale in older[KEPT - 1 :]:
                stale.unlink()
        return path


def clean_backups(study: Study) -> tuple[list[Path], list[Path]]:
    """Carry withdrawals into the backups. Returns those done, and what could not be reached."""
    store = study.store
    done, missed = [], []
    ids = {store.id, *store.column("SELECT id FROM sources")}
    with _one_at_a_time:
        for folder in {app_folder("backups"), *map(Path, store.setting("backup_folders") or [])}:
            try:
                names = sorted(path.name for path in folder.iterdir())
            except OSError:
                missed.append(folder)
                continue
            ours = tuple(f"backup-{study_id[:12]}-" for study_id in ids)
            for path in (folder / name for name in names if name.startswith(ours)):
                try:
                    done += _clean(store, path)
                except (SigcapError, OSError):
                    missed.append(path)
        store.set("backups_to_clean", bool(missed))
    return done, missed


def _clean(store: Store, path: Path) -> list[Path]:
    if ".partial" in path.name:
        path.unlink(missing_ok=True)
    elif path.suffix == SUFFIX and path.resolve() != store.path:
        with closing(Store(path, store.passphrase, read_only=False)) as copy:
            pass_on_withdrawals(store, copy)
        return [path]
    return []
