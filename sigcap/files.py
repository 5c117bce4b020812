"""Where the app keeps its own files, and the one way to write a file or folder atomically.

Everything made here can be read by its owner alone, since it may hold pen data.
"""

import glob
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from sigcap.errors import SigcapError

# In the names of temporary files and folders, which a killed process can leave behind.
PARTIAL_FILE = ".partial"
UNFINISHED_FOLDER = ".unfinished-"


def app_folder(*names: str) -> Path:
    """A folder in the user's profile, made if need be. SIGCAP_HOME moves them all."""
    home = Path(os.environ.get("SIGCAP_HOME") or platformdirs.user_data_path("sigcap", False))
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home.joinpath(*names)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def owner_only(path: str, flags: int) -> int:
    """An `opener` for `open` that makes files which nobody else can read."""
    return os.open(path, flags, 0o600)


@contextmanager
def atomic_file(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty file to fill. It is synced and renamed to `path` if the block succeeds."""
    if not overwrite:
        _require_unused(path)
    # Delete stale temporary files, which may hold pen data that no withdrawal would find.
    for stale in path.parent.glob(f"{glob.escape(path.name)}.????????{PARTIAL_FILE}*"):
        stale.unlink()
    temporary = path.with_name(f"{path.name}.{secrets.token_hex(4)}{PARTIAL_FILE}")
    temporary.touch(0o600, exist_ok=False)  # SQLite gives its journal the same mode.
    try:
        yield temporary
        with temporary.open("rb+") as file:  # Windows syncs only what is open for writing.
            os.fsync(file.fileno())
        if not overwrite:
            _require_unused(path)
        temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    """Make or replace a small file, so that a failure leaves the old one whole."""
    with atomic_file(path, overwrite=True) as temporary:
        temporary.write_bytes(content)


@contextmanager
def atomic_folder(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty folder to fill, whose contents appear at `path` if the block succeeds.

    `path` must be new or empty, unless its files may be overwritten. The files are not synced
    one by one: an export has many thousands, and can be made again.
    """
    path = path.resolve()
    existed = path.exists()
    if existed and (not path.is_dir() or (not overwrite and any(path.iterdir()))):
        raise SigcapError(f"{path} already exists and would be overwritten: name a new folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # An existing folder may be a mount point or someone's working directory, so it must stay.
    parent = path if existed else path.parent
    temporary = Path(tempfile.mkdtemp(prefix=path.name[:50] + UNFINISHED_FOLDER, dir=parent))
    try:
        yield temporary
        if existed:
            path.chmod(0o700)
            for item in list(temporary.iterdir()):
                item.replace(path / item.name)
        else:
            temporary.rename(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def _require_unused(path: Path) -> None:
    if path.exists():
        raise SigcapError(f"{path} exists already: choose another name.")
