"""Where the app keeps its own files, and the one way to write a file or folder atomically.

Everything made here can be read by its owner alone, since it may hold pen data. On Windows it takes
the permissions of its folder instead. Nothing made here replaces a study.
"""

import errno
import glob
import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from sigcap.errors import SigcapError

_ON_WINDOWS = os.name == "nt"

# In the names of temporary files and folders, which a killed process can leave behind.
PARTIAL_FILE = ".partial"
UNFINISHED_FOLDER = ".unfinished-"

# On Windows, Python takes 0o700 as an order to drop the permissions that a folder would inherit.
FOLDER_MODE = 0o777 if _ON_WINDOWS else 0o700

STUDY_SUFFIX = ".sigcap"
STUDY_ID, _STUDY_ID_AT = b"SGCP", 68  # SQLite's `application_id`, and its place in the file.
_SMALLEST_PAGE_BYTES = 512

_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.I)
_FORBIDDEN_IN_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]')

_HELD_ERRORS = (5, 32, 33)  # Windows: access denied, sharing violation, lock violation.
_RENAME_PAUSES_S = (0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.7)


def app_folder(*names: str) -> Path:
    """A folder in the user's profile, made if need be. SIGCAP_HOME moves them all."""
    home = Path(os.environ.get("SIGCAP_HOME") or platformdirs.user_data_path("sigcap", False))
    home.mkdir(FOLDER_MODE, parents=True, exist_ok=True)
    folder = home.joinpath(*names)
    folder.mkdir(FOLDER_MODE, parents=True, exist_ok=True)
    return folder


def owner_only(path: str, flags: int) -> int:
    """An `opener` for `open` that makes files which nobody else can read."""
    return os.open(path, flags, 0o600)


@contextmanager
def atomic_file(
    path: Path, *, overwrite: bool = False, replace_study: bool = False
) -> Iterator[Path]:
    """Yield an empty file to fill. It is synced and renamed to `path` if the block succeeds.

    `overwrite` replaces any file but a study. `replace_study` is for a store that rewrites itself.
    """

    def require_free() -> None:
        if not replace_study:
            require_no_study(path)
            if not overwrite and path.exists():
                raise SigcapError(f"{path} exists already: choose another name.")

    require_possible(path)
    require_free()
    with scratch_file(path) as temporary:
        yield temporary
        with temporary.open("rb+") as file:  # Windows syncs only what is open for writing.
            os.fsync(file.fileno())
        require_free()
        _rename(temporary, path)
        _sync_names(path.parent)


@contextmanager
def scratch_file(path: Path) -> Iterator[Path]:
    """Yield an empty file beside `path`, and delete it afterwards."""
    delete_unfinished(path)
    temporary = path.with_name(f"{path.name}.{secrets.token_hex(4)}{PARTIAL_FILE}")
    temporary.touch(0o600, exist_ok=False)  # SQLite gives its journal the same mode.
    try:
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


def delete_unfinished(path: Path) -> None:
    """Delete stale temporary files of `path`. They may hold pen data that no withdrawal finds."""
    for stale in path.parent.glob(f"{glob.escape(path.name)}.????????{PARTIAL_FILE}*"):
        stale.unlink(missing_ok=True)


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
    require_possible(path)
    path = path.resolve()
    require_no_study(path)
    prefix = path.name[:50] + UNFINISHED_FOLDER
    for place in (path.parent, path):
        _delete_abandoned_folders(place, prefix)
    existed = path.exists()
    if not (overwrite and path.is_dir()):
        require_new_folder(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # An existing folder may be a mount point or someone's working directory, so it must stay.
    parent = path if existed else path.parent
    # Not `tempfile`, which on Windows tries two billion names in a folder that it cannot write to.
    temporary = parent / f"{prefix}{_computer()}-{os.getpid()}-{secrets.token_hex(3)}"
    temporary.mkdir(FOLDER_MODE)
    try:
        yield temporary
        if existed:
            names = [item.name for item in temporary.iterdir()]
            for name in names:
                require_no_study(path / name)
            path.chmod(FOLDER_MODE)
            for name in names:
                _rename(temporary / name, path / name)
        else:
            _rename(temporary, path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def keep_unreadable(path: Path) -> Path:
    """Copy a settings file that makes no sense, before it is written anew. Returns the copy."""
    content = path.read_bytes()
    copy = path.with_name(f"{path.name}.unreadable-{zlib.crc32(content):08x}")
    write_atomically(copy, content)
    return copy


def require_new_folder(path: Path) -> None:
    """Raise SigcapError if anything is at `path` but an empty folder."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise SigcapError(f"{path} already exists and would be overwritten: name a new folder.")


def require_no_study(path: Path) -> None:
    """Raise SigcapError if `path` is a study, or the place of a study's journal or lock."""
    if _is_study(path):
        raise SigcapError(
            f"{path} exists already and is a study, which is never overwritten: "
            "choose another name."
        )
    name, _, ending = path.name.rpartition("-")
    if ending.lower() in ("journal", "lock") and _is_study(path.parent / name):
        raise SigcapError(f"{path} belongs to the study {name}: choose another name.")


def require_writable(path: Path, *, overwrite: bool = False, remedy: str = "") -> None:
    """Raise SigcapError now, before a long run, if its result could not be written to `path`.

    `remedy` is a way to overwrite, such as "add --force".
    """
    require_possible(path)
    require_no_study(path)
    if os.path.lexists(path) and not overwrite:
        remedies = ", or ".join(filter(None, ("choose another name", remedy)))
        raise SigcapError(f"{path} exists already: {remedies}.")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise SigcapError(f"{path.parent} is not a folder in which {path.name} can be written.")


def require_portable_name(name: str) -> None:
    """Raise SigcapError unless a file can have this name on Windows too."""
    if _DEVICE_NAME.fullmatch(name):
        raise SigcapError(f"Windows keeps the name {name} for a device: choose another name.")
    if _FORBIDDEN_IN_NAMES.search(name):
        raise SigcapError('Choose a name without \\ / : * ? " < > or |.')


def require_possible(path: Path) -> None:
    """Raise SigcapError if this system allows no such path. Resolving one can fail obscurely."""
    if _ON_WINDOWS:
        # Resolving turns a device's name into a drive, as in \\.\con.
        for name in path.parts[bool(path.anchor) :] or re.findall(r"\.\\(\w+)\\?$", path.anchor):
            require_portable_name(name)


def _is_study(path: Path) -> bool:
    """Whether a file is a study under any name, plain or encrypted, or a damaged `.sigcap`."""
    if not path.is_file() or not (size := path.stat().st_size):
        return False
    # The name comes first, since closing a file drops the locks that this process has on it.
    if path.resolve().suffix.lower() == STUDY_SUFFIX:
        return True
    with path.open("rb") as file:
        start = file.read(_SMALLEST_PAGE_BYTES)
    if start.startswith(b"SQLite format 3\0"):
        return start.startswith(STUDY_ID, _STUDY_ID_AT)
    # An encrypted study has no mark: it is whole pages of noise, and noise does not compress.
    return size % _SMALLEST_PAGE_BYTES == 0 and len(zlib.compress(start)) > len(start)


def _rename(source: Path, target: Path) -> None:
    """Windows refuses while another program has either open, which is mostly for a moment."""
    for pause_s in (0, *_RENAME_PAUSES_S):
        time.sleep(pause_s)
        try:
            source.replace(target)
        except PermissionError as error:
            is_read_only = target.exists() and not os.access(target, os.W_OK)
            if getattr(error, "winerror", None) not in _HELD_ERRORS or is_read_only:
                raise
        else:
            return
    raise SigcapError(
        f"{target} is held by another program, such as a viewer, a virus scanner or a sync client: "
        "close that or wait for it, and try again."
    )


def _sync_names(folder: Path) -> None:
    """Make a rename outlast a power cut, where the system can sync a folder."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:  # Windows opens no folder, and some network drives sync none.
        if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP, errno.EBADF):
            raise


def _delete_abandoned_folders(place: Path, prefix: str) -> None:
    """Delete the unfinished folders of killed processes, since they may hold pen data.

    A folder's name gives the computer and the process that fill it. Release 0.1.0 gave neither.
    """
    ours = re.compile(rf"{re.escape(prefix)}(?:{_computer()}-(\d{{1,9}})-\w{{6}}|[a-z0-9_]{{8}})")
    for folder in place.glob(f"{glob.escape(prefix)}*"):
        if (match := ours.fullmatch(folder.name)) and not (match[1] and _is_running(int(match[1]))):
            shutil.rmtree(folder, ignore_errors=True)


def _computer() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def _is_running(process_id: int) -> bool:
    import psutil  # Slow to import, and seldom needed.

    try:
        return bool(psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)
