"""Files that Windows itself holds or forbids. `test_files` stages the same on any system."""

import threading

import pytest

import sigcap
from sigcap import SigcapError
from sigcap.files import atomic_file, atomic_folder, write_atomically
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import collect, new_study, short
from tests.systems import only_on, unwritable_on_windows

pytestmark = only_on("win32", "Windows' rules for files")


@pytest.mark.parametrize("atomic", [atomic_file, atomic_folder])
def test_an_unwritable_folder_is_refused_at_once(tmp_path, atomic):
    with unwritable_on_windows(tmp_path), pytest.raises(PermissionError), atomic(tmp_path / "out"):
        pytest.fail("The work began.")


def test_a_file_that_a_scanner_holds_is_waited_for_and_then_named(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    with path.open() as held:
        with pytest.raises(SigcapError, match="held by another program"):
            write_atomically(path, b"new")
        assert path.read_text() == "old"
        threading.Timer(0.05, held.close).start()
        write_atomically(path, b"new")
    assert path.read_text() == "new"


def test_a_study_cannot_be_named_after_a_device(tmp_path):
    with pytest.raises(SigcapError, match="device"):
        Study.create(tmp_path / "con.sigcap", short())


def test_a_corpus_that_was_loaded_does_not_hold_up_a_withdrawal(tmp_path):
    with new_study(tmp_path) as study:
        leaver, other = collect(study, 2)
        corpus = sigcap.load(study.path)
        assert corpus[leaver].genuine
        withdraw(study, leaver)
    assert list(sigcap.load(study.path)) == [other]
