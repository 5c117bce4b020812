import os

import pytest

from sigcap import SigcapError
from sigcap.files import app_folder, atomic_file, atomic_folder, owner_only, write_atomically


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
    ((synced, text_at_sync),) = syncs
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
