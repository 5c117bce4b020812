"""Where a study has been written to, and what this computer keeps of it: ledgers and backups.

A place is a computer and a path. A study counts its writes at each, and so do its ledger and the
names of its backups. A file whose count is lower than theirs is an older copy.
"""

import hashlib
import os
import platform
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from sigcap.files import STUDY_SUFFIX, app_folder
from sigcap.study.storage.database import Database, path_text

BACKUPS = "backups"  # In the record of copies: a folder of backups.


def place_of(study: Database, path: Path | None = None) -> str:
    """A study that is merged anew has the id of the last one, but another lineage."""
    where = f"{platform.node()} {path or study.path}{study.setting('lineage') or ''}"
    return hashlib.sha256(os.fsencode(where)).hexdigest()[:16]


def writes_at(study: Database, place: str) -> int:
    return int(study.value("SELECT changed FROM writes WHERE place = ?", place) or 0)


def backup_folders(study: Database) -> list[Path]:
    """Every folder that may hold backups."""
    chosen = study.column("SELECT path FROM exports WHERE format = ?", BACKUPS)
    folders = list(map(Path, chosen))
    with suppress(OSError):
        folders.append(app_folder("backups"))
    return list(dict.fromkeys(folders))


def backup_prefix(study_id: str, place: str = "") -> str:
    """Copies of one study on several stations may share a folder, and each keeps its own few."""
    return f"backup-{study_id[:12]}-{place[:4]}"


def backup_name(study_id: str, place: str, writes: int) -> str:
    """Names sort by the count of writes. Those of format 1 have none, and sort before all."""
    time = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    return f"{backup_prefix(study_id, place)}-n{writes:09}-{time}{STUDY_SUFFIX}"


def writes_in_backup(path: Path) -> int:
    match = re.search(r"-n(\d{9})-", path.name)
    return int(match[1]) if match else 0


def is_backup(study: Database) -> bool:
    """Whether the file lies among the backups under such a name, and so may be deleted in time."""
    path = study.path
    return path.name.startswith(backup_prefix(study.id)) and any(
        path.parent == folder.resolve() for folder in backup_folders(study)
    )


def restored_from(study: Database) -> str | None:
    """For a backup that has been copied out of its folder, the place at which it was made."""
    backup_of = study.setting("backup_of")
    return backup_of["place"] if backup_of and backup_of["path"] != path_text(study.path) else None


def find_backups(study: Database, place: str = "") -> list[Path]:
    """The backups that were made at one place, or at any. The latest come first."""
    found: list[Path] = []
    for folder in backup_folders(study):
        with suppress(OSError):
            found += folder.glob(f"{backup_prefix(study.id, place)}*{STUDY_SUFFIX}")
    others = (path for path in found if path != study.path)
    return sorted(others, key=lambda path: (writes_in_backup(path), path.name), reverse=True)
