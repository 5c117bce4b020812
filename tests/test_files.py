import errno
import os
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest

from sigcap import SigcapError, files
from sigcap.files import app_folder, atomic_file, atomic_folder, owner_only, write_atomically
from tests.study.collecting import new_study


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() if path.is_file() else None
        for path in folder.rglob("*")
    }


def disk_full(*_):
    raise OSError("No space left on device")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "place").mkdir()
    return tmp_path / "place"


def test_a_file_appears_only_when_complete(folder):
    with atomic_file(folder / "a") as temporary:
        temporary.write_text("new")
        assert not (folder / "a").exists()
    assert contents(folder) == {"a": "new"}


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_failure_leaves_the_old_file_whole_and_nothing_else(folder, error):
    (folder / "a").write_text("old")
    with pytest.raises(error), atomic_file(folder / "a", overwrite=True) as temporary:  # noqa: PT012
        temporary.write_text("half")
        raise error
    assert contents(folder) == {"a": "old"}


def test_a_failed_sync_leaves_the_old_file_whole(folder, monkeypatch):
    (folder / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(folder / "a", b"new")
    assert contents(folder) == {"a": "old"}


def test_the_new_content_is_synced_before_it_replaces_the_old(folder, monkeypatch):
    path, syncs = folder / "a", []
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", lambda fd: syncs.append((os.fstat(fd), path.read_text())))
    write_atomically(path, b"newer")
    synced, text_at_sync = syncs[0]
    assert (synced.st_ino, synced.st_size) == (path.stat().st_ino, len("newer"))
    assert text_at_sync == "old"


def test_a_file_is_not_overwritten_by_default(folder):
    (folder / "a").write_text("old")
    with pytest.raises(SigcapError, match="exists already"), atomic_file(folder / "a"):
        pytest.fail("The work began.")
    assert contents(folder) == {"a": "old"}


def test_a_file_that_appears_meanwhile_is_not_overwritten(folder):
    with pytest.raises(SigcapError, match="exists already"), atomic_file(folder / "a"):
        (folder / "a").write_text("theirs")
    assert contents(folder) == {"a": "theirs"}


def test_stale_temporary_files_are_deleted_and_no_others(folder):
    stale = "a[1].0123abcd.partial", "a[1].0123abcd.partial-journal"
    others = "a1.0123abcd.partial", "a[1].partial", "a[1].bak"
    for name in stale + others:
        (folder / name).touch()
    write_atomically(folder / "a[1]", b"new")
    assert contents(folder).keys() == {"a[1]", *others}


@pytest.mark.parametrize("name", ["", "new/inner"])
def test_a_folders_contents_appear_only_when_complete(folder, name):
    with atomic_folder(folder / name) as temporary:
        (temporary / "a").write_text("new")
        assert not (folder / name / "a").exists()
    assert contents(folder / name) == {"a": "new"}
    assert not list(folder.rglob("*unfinished*"))


@pytest.mark.parametrize("name", ["", "new"])
def test_a_failure_leaves_a_folder_as_it_was(folder, name):
    (folder / "a").write_text("old")

    def fill():
        with atomic_folder(folder / name, overwrite=True) as temporary:
            (temporary / "a").write_text("half")
            disk_full()

    with pytest.raises(OSError, match="No space"):
        fill()
    assert contents(folder) == {"a": "old"}


def test_a_folder_is_overwritten_only_on_request_and_keeps_its_other_files(folder):
    for name in "ab":
        (folder / name).write_text("old")
    for path, overwrite in ((folder, False), (folder / "a", True)):
        with pytest.raises(SigcapError, match="exists"), atomic_folder(path, overwrite=overwrite):
            pytest.fail("The work began.")
    with atomic_folder(folder, overwrite=True) as temporary:
        (temporary / "a").write_text("new")
    assert contents(folder) == {"a": "new", "b": "old"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_the_owner_can_read_what_is_made(folder, monkeypatch, request):
    umask = os.umask(0)
    request.addfinalizer(lambda: os.umask(umask))
    monkeypatch.setenv("SIGCAP_HOME", str(folder / "home"))
    assert app_folder("backups") == folder / "home" / "backups"
    (folder / "replaced").touch(0o666)
    write_atomically(folder / "replaced", b"new")
    (folder / "existing").mkdir(0o777)
    for name in ("existing", "new"):
        with atomic_folder(folder / name) as temporary:
            open(temporary / "a", "w", opener=owner_only).close()
    assert {path.stat().st_mode & 0o77 for path in folder.rglob("*")} == {0}


@pytest.mark.skipif(os.name == "nt", reason="Windows syncs no folder")
@pytest.mark.parametrize(("code", "is_raised"), [(errno.EINVAL, False), (errno.EIO, True)])
def test_a_drive_that_syncs_no_folder_is_usable_but_a_failing_one_is_not(
    folder, monkeypatch, code, is_raised
):
    def sync(descriptor):
        if os.path.samestat(os.fstat(descriptor), folder.stat()):
            raise OSError(code, "No sync")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match="No sync") if is_raised else nullcontext():
        write_atomically(folder / "a", b"new")
    assert contents(folder) == {"a": "new"}


FILL_AND_WAIT = """
import pathlib, sys
from sigcap.files import atomic_folder
with atomic_folder(pathlib.Path(sys.argv[1])) as temporary:
    (temporary / "half").touch()
    print(temporary.name, flush=True)
    input()
"""


@pytest.mark.parametrize("name", ["", "out[1]"])
def test_an_unfinished_folder_is_deleted_only_once_its_process_has_died(folder, name):
    command = [sys.executable, "-c", FILL_AND_WAIT, folder / name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        half = folder / other.stdout.readline().decode().strip() / "half"
        with pytest.raises(OSError, match="No space"), atomic_folder(folder / name, overwrite=True):
            disk_full()
        assert half.exists()
        for process in reversed([first := psutil.Process(other.pid), *first.children()]):
            process.kill()  # On Windows, a virtual environment's Python is a launcher.
    with atomic_folder(folder / name) as temporary:
        (temporary / "a").write_text("new")
    assert not half.parent.exists()
    assert contents(folder / name) == {"a": "new"}


def test_unfinished_folders_of_other_names_and_computers_are_kept(folder):
    kept = {"out.unfinished-00000000-999999999-abcdef", "out.unfinished-1", "o.unfinished-k2_x9q0z"}
    for name in (*kept, "out.unfinished-k2_x9q0z"):
        (folder / name).mkdir()
    with atomic_folder(folder / "out"):
        pass
    assert contents(folder).keys() == {"out", *kept}


def test_an_unwritable_folder_is_tried_once(folder, monkeypatch):
    attempts, mkdir = [], os.mkdir

    def refuse(path, *arguments):
        if Path(path).parent != folder:
            return mkdir(path, *arguments)
        attempts.append(path)
        assert len(attempts) == 1
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", refuse)
    monkeypatch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with pytest.raises(PermissionError), atomic_folder(folder / "out"):
        pytest.fail("The work began.")


def hold(monkeypatch, renames, winerror=32):
    """Refuse so many renames, as Windows does while a file is open. Returns the pauses made."""
    refusals, replace, pauses = iter(range(renames)), Path.replace, []

    def held(source, target):
        if next(refusals, None) is None:
            return replace(source, target)
        error = PermissionError(errno.EACCES, "Access is denied")
        error.winerror = winerror
        raise error

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(time, "sleep", pauses.append)
    return pauses


@pytest.mark.parametrize("atomic", [atomic_file, atomic_folder])
def test_a_rename_waits_for_a_program_that_holds_the_file_briefly(folder, monkeypatch, atomic):
    hold(monkeypatch, 4)
    with atomic(folder / "a"):
        pass
    assert contents(folder).keys() == {"a"}


def test_a_file_that_stays_held_is_said_to_be_held(folder, monkeypatch):
    (folder / "a").write_text("old")
    pauses = hold(monkeypatch, 1000)
    with pytest.raises(SigcapError, match="held by another program"):
        write_atomically(folder / "a", b"new")
    assert 1 < sum(pauses) < 3
    assert contents(folder) == {"a": "old"}


def test_a_lack_of_permission_is_not_blamed_on_another_program(folder, monkeypatch):
    pauses = hold(monkeypatch, 1000, winerror=None)
    with pytest.raises(PermissionError):
        write_atomically(folder / "a", b"new")
    assert not any(pauses)


@pytest.mark.parametrize("name", ["con", "NUL.sigcap", "aux .tar.gz", "Com1", "lpt9/a", "a?"])
@pytest.mark.parametrize("atomic", [atomic_file, atomic_folder])
def test_a_name_that_windows_cannot_hold_is_refused_there(folder, monkeypatch, atomic, name):
    monkeypatch.setattr(files, "_ON_WINDOWS", True)
    with pytest.raises(SigcapError, match=r"hoose a.* name"), atomic(folder / name):
        pytest.fail("The work began.")


def test_a_device_is_known_after_resolving_and_other_windows_paths_pass(monkeypatch):
    monkeypatch.setattr(files, "_ON_WINDOWS", True)
    with pytest.raises(SigcapError, match="device"):
        files.require_possible(PureWindowsPath(r"\\.\con"))
    for path in ("D:\\", r"C:\control\com10.a", r"\\host\share\a.con", r"\\?\C:\a", r"..\a"):
        files.require_possible(PureWindowsPath(path))


@pytest.mark.parametrize("passphrase", [None, "a long passphrase"])
@pytest.mark.parametrize("name", ["a.sigcap", "renamed.json"])
def test_a_study_under_any_name_is_replaced_only_by_its_store(folder, name, passphrase):
    with new_study(folder, passphrase=passphrase) as study:
        pass
    path = study.path.rename(folder / name)
    before = path.read_bytes()
    for place in (path, folder / f"{name}-journal"):
        with pytest.raises(SigcapError, match="study"):
            write_atomically(place, b"{}")
    with pytest.raises(SigcapError, match="study"), atomic_folder(folder, overwrite=True) as new:
        (new / name).touch()
    assert path.read_bytes() == before
    with atomic_file(path, replace_study=True) as temporary:
        temporary.write_text("new")
    assert path.read_text() == "new"


def test_a_file_of_whole_pages_that_is_no_study_is_overwritten(folder):
    (folder / "a.json").write_text("0" * 4096)
    write_atomically(folder / "a.json", b"new")
    assert contents(folder) == {"a.json": "new"}
