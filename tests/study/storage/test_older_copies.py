"""An older copy in the study's place, as a sync client or a restored backup leaves it."""

import shutil
import sys

import pytest

import sigcap
from sigcap.study.errors import StorageError
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.records import Draft
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import ALL, capture, collect, contents, new_study, stored_piece, write

posix = pytest.mark.skipif(sys.platform == "win32", reason="replaces a file that is open")


def written_over(older, path):
    shutil.copy(older, path)


def renamed_over(older, path):
    shutil.copy(older, path.with_name("arriving")).replace(path)


@posix
@pytest.mark.parametrize("passphrase", [None, "secret"])
@pytest.mark.parametrize("replace", [written_over, renamed_over])
def test_an_open_study_gets_back_what_it_lacks(tmp_path, caplog, passphrase, replace):
    with new_study(tmp_path, station="A", passphrase=passphrase) as study:
        collect(study, 1)
        older = shutil.copy(study.path, tmp_path / "older.sigcap")
        collect(study, 1)
        code = study.signers.enrol(ALL).code
        first = write(study, code)
        before, held = contents(study), Draft(study.schedule.advance(code), capture())
        replace(older, study.path)
        study.takes.save(held)
        assert "put back; takes: 7." in caplog.text
        assert study.signers.enrol(ALL).code.startswith("A-004-")
    with Study.open(study.path, passphrase) as study:
        assert [take.id for take in study.takes.by(code)] == [first.id, held.id]
        assert contents(study) | {code: before[code]} == before
        assert study.takes.capture(first.id)
        assert check_integrity(study).problems == []


@pytest.mark.parametrize("read_only", [True, False])
def test_a_closed_one_revives_nobody_even_for_a_reader(tmp_path, read_only):
    with new_study(tmp_path) as study:
        stayer, leaver, refuser = collect(study, 3)
        older = shutil.copy(study.path, tmp_path / "older.sigcap")
        piece = stored_piece(study, study.takes.by(leaver)[0].id)
        withdraw(study, leaver)
        study.signers.set_consent(refuser, Consent())
    shutil.copy(older, study.path)
    with Study.open(study.path, read_only=read_only) as study:
        assert list(study.corpus(published_only=True)) == [stayer]
        assert check_integrity(study).problems == []
    assert piece not in study.path.read_bytes()


def test_a_reader_that_cannot_put_it_right_refuses_it(study, tmp_path):
    older = shutil.copy(study.path, tmp_path / "older.sigcap")
    collect(study, 1)
    shutil.copy(older, study.path)
    with pytest.raises(StorageError, match=r"older copy.*another sigcap"):
        sigcap.load(study.path)


def test_backups_alone_will_do_and_a_wrong_clock_picks_no_stale_one(
    tmp_path, private_home, monkeypatch
):
    with new_study(tmp_path) as study:
        older = shutil.copy(study.path, tmp_path / "older.sigcap")
        for days in (9, 8, 7, 0, -5):
            monkeypatch.setattr("time.time_ns", lambda days=days: (20_000 + days) * 86_400 * 10**9)
            collect(study, 1)
            latest = study.backups.make()
        before = contents(study)
        assert latest == max(study.backups.folder.iterdir())
    shutil.rmtree(private_home / "ledgers")
    shutil.copy(older, study.path)
    with Study.open(study.path) as study:
        assert contents(study) == before
        assert list(before) == sorted(before)


def test_a_backup_that_is_restored_elsewhere_catches_up_once(study, tmp_path):
    first, leaver = collect(study, 2)
    backup = study.backups.make()
    (drive := tmp_path / "drive").mkdir()
    study.backups.set_folder(drive)
    collect(study, 1)
    later = study.backups.make()
    with Study.open(backup, read_only=True) as as_it_was:
        assert list(as_it_was.corpus()) == [first, leaver]
    path = shutil.copy(backup, tmp_path / "restored.sigcap")
    with Study.open(path) as restored:
        assert contents(restored) == contents(study)
    collect(study, 1)
    with Study.open(path) as restored:
        result = withdraw(restored, leaver)
        assert len(restored.signers.all()) == 2
    assert later in result.backups_cleaned
    assert [copy.path for copy in result.exports] == [str(study.path)]


def test_what_no_copy_has_is_named_and_does_not_count(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("sigcap.study.storage.ledger.LATEST_TAKES", 3)
    with new_study(tmp_path) as study:
        older = shutil.copy(study.path, tmp_path / "older.sigcap")
        (code,) = collect(study, 1)
    shutil.copy(older, study.path)
    with Study.open(study.path) as study:
        assert [take.counts for take in study.takes.by(code)] == [False, True, True, True]
        assert [gap.genuine_owed for gap in study.overview.gaps()] == [1]
        report = check_integrity(study)
    loss = f"Takes of {code} that are lost, and do not count: 1."
    assert (report.problems, report.notes, loss in caplog.text) == ([], [loss], True)


def test_a_study_that_is_merged_anew_is_not_an_older_copy(study, tmp_path):
    collect(study, 1)
    path = tmp_path / "all.sigcap"
    for _ in range(2):
        merge([study], path)
        with Study.open(path) as merged:
            assert contents(merged) == contents(study)
            collect(merged, 1)
            merged.backups.make()
        path.unlink()


@posix
def test_another_study_in_its_place_is_never_written_to(study, code, tmp_path):
    held = Draft(study.schedule.advance(code), capture())
    new_study(tmp_path, "other").close()
    other = shutil.copy(tmp_path / "other.sigcap", study.path).read_bytes()
    with pytest.raises(StorageError, match="no longer this study"):
        study.takes.save(held)
    assert "could not be copied" in study.continue_in(tmp_path / "rescued.sigcap")
    assert study.takes.save(held).counts
    assert (tmp_path / "study.sigcap").read_bytes() == other


def test_the_ledger_gives_nothing_away_and_may_be_lost_or_damaged(tmp_path, private_home):
    with new_study(tmp_path) as study:
        (code,) = collect(study, 1)
        piece = stored_piece(study, study.takes.by(code)[0].id)
    (ledger,) = (private_home / "ledgers").iterdir()
    assert not any(text in ledger.read_bytes() for text in (piece, code.encode(), b"SQLite"))
    ledger.write_bytes(b"damaged" * 999)
    with Study.open(study.path) as study:
        collect(study, 1)
    shutil.rmtree(ledger.parent)
    ledger.parent.write_text("Not a folder, so the ledger is kept in memory.")
    with Study.open(study.path) as study:
        older = shutil.copy(study.path, tmp_path / "older.sigcap")
        collect(study, 1)
        shutil.copy(older, study.path)
        assert len(contents(study)) == 3


def test_a_ledger_that_is_found_damaged_in_use_is_begun_anew(tmp_path, private_home):
    with new_study(tmp_path) as study:
        collect(study, 1)
        page = study.store._ledger.value("SELECT rootpage FROM sqlite_schema WHERE name = 'takes'")
    older = shutil.copy(study.path, tmp_path / "older.sigcap")
    with next((private_home / "ledgers").iterdir()).open("r+b") as ledger:
        ledger.seek((page - 1) * 4096)
        ledger.write(b"damaged")
    with Study.open(study.path) as study:
        collect(study, 2)
        before = contents(study)
    shutil.copy(older, study.path)
    with Study.open(study.path) as study:
        assert contents(study) == before
