import os
import stat
import sys

import pytest

from sigcap.corpus import ForgeryKind
from sigcap.errors import SigcapError
from sigcap.study.integrity import check_integrity
from sigcap.study.reassigning import reassign_visit
from sigcap.study.records import Attempt
from sigcap.study.signers import Details
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import ALL, capture, collect, contents, new_study, targets, visit


def traces(study, takes):
    """Pieces from all over the stored bytes of these takes."""
    query = "SELECT one.data, other.data FROM signatures one JOIN recordings other USING (take)"
    blobs = [blob for take in takes for blob in study.store.row(f"{query} WHERE take = ?", take.id)]
    return {blob[start : start + 24] for blob in blobs for start in range(40, len(blob) - 24, 200)}


def found_in(folders, pieces):
    content = b"".join(p.read_bytes() for f in folders for p in f.rglob("*") if p.is_file())
    return {piece for piece in pieces if piece in content}


def test_withdrawal_erases_from_the_bytes_of_the_study_and_its_backups(
    study, tmp_path, private_home
):
    codes = collect(study, 4)
    leaver = codes[1]
    attempt = Attempt(codes[3], capture(), ForgeryKind.STILL, {"closeness": 61.123456}, leaver)
    study.takes.save_attempt(attempt)
    study.signers.set_details(leaver, Details(age_band="75 and over"))
    study.takes.annotate(study.takes.by(leaver)[0].id, "has a tremor")
    for code in codes[:2]:  # The first signer's figures rest on the leaver's forgeries.
        study.derived_cache.put(
            code, "profile", "[2.718281828]", study.derived_cache.revision(code)
        )
    study.derived_cache.write()
    study.backups.make()
    (tmp_path / "safe").mkdir()
    study.backups.set_folder(tmp_path / "safe")
    study.backups.make()
    theirs = study.takes.by(leaver) + study.takes.imitating(leaver)
    others = [take for code in codes for take in study.takes.by(code) if take not in theirs]
    rest = b"".join(
        study.store.value(f"SELECT data FROM {table} WHERE take = ?", take.id)
        for take in others
        for table in ("signatures", "recordings")
    )
    words = {b"61.123456", b"75 and over", b"has a tremor", b"2.718281828"}
    pieces = {piece for piece in traces(study, theirs) if piece not in rest} | words
    assert len(found_in([tmp_path], pieces)) > 0.85 * len(pieces) > 100  # Some straddle two pages.
    assert words <= found_in([private_home], pieces)

    result = withdraw(study, leaver.lower())

    assert found_in([tmp_path, private_home], pieces) == set()
    assert (result.own_takes, result.imitations, len(result.backups_cleaned)) == (6, 5, 2)
    assert [take for code in codes if code != leaver for take in study.takes.by(code)] == others
    for path in [study.path, *result.backups_cleaned]:
        with Study.open(path, read_only=True) as copy:
            assert copy.store.value("PRAGMA freelist_count") == 0
            assert (contents(copy), check_integrity(copy).problems) == (contents(study), [])


def test_withdrawal_lists_exports_and_what_is_owed_again(study, tmp_path):
    first, leaver, third = collect(study, 3)
    with Study.open(study.path, read_only=True) as reader:
        reader.copies.log(tmp_path / "with", "csv", [first, leaver])
    study.copies.log(tmp_path / "without", "csv", [first, third])
    result = withdraw(study, leaver)
    assert [export.path for export in result.exports] == [str(tmp_path / "with")]
    assert result.owed_again == {first: 2}
    assert targets(visit(study, study.signers.enrol(ALL, forge_only=True).code)) == [third, first]


def test_a_withdrawn_code_says_so_and_is_never_issued_again(study, code):
    withdraw(study, code)
    with pytest.raises(SigcapError, match="has withdrawn"):
        study.signers.get(code)
    assert study.signers.enrol(ALL).code.startswith("A-002-")


def test_a_backup_drive_that_was_away_is_cleaned_at_the_next_backup(tmp_path):
    drive = tmp_path / "drive"
    drive.mkdir()
    with new_study(tmp_path, passphrase="secret") as study:
        study.backups.set_folder(drive)
        stayer, leaver = collect(study, 2)
        old = study.backups.make()
        away = drive.rename(tmp_path / "away")
        with pytest.raises(SigcapError, match="connect it"):
            study.backups.make()
        assert withdraw(study, leaver).backups_missed == [drive]
        away.rename(drive)
        study.backups.make()
    with Study.open(old, "secret") as backup:
        assert (list(backup.corpus()), backup.passphrase) == ([stayer], "secret")


def test_withdrawal_reaches_takes_that_a_backup_has_under_another_code(study):
    (wrong,) = collect(study, 1)
    old = study.backups.make()
    right = study.signers.enrol(ALL).code
    reassign_visit(study, study.takes.by(wrong)[0].visit, right)
    withdraw(study, right)
    with Study.open(old) as backup:
        assert backup.takes.by(wrong) == []


def test_withdrawal_reaches_training_attempts_at_a_visit_that_was_misfiled(study):
    (wrong,) = collect(study, 1)
    right, trainee = (study.signers.enrol(ALL).code for _ in range(2))
    study.takes.save_attempt(Attempt(trainee, capture(), ForgeryKind.STILL, {}, wrong))
    reassign_visit(study, study.takes.by(wrong)[0].visit, right)
    assert withdraw(study, right).imitations == 1
    assert study.takes.attempts(trainee) == []


@pytest.mark.parametrize("passphrase", [None, "secret"])
def test_the_rewritten_study_is_as_private_as_before_and_goes_on(tmp_path, passphrase):
    name = "études 100%" + "?" * (sys.platform != "win32")
    with new_study(tmp_path, name, passphrase=passphrase) as study:
        stayer, leaver = collect(study, 2)
        withdraw(study, leaver)
        with pytest.raises(SigcapError, match="another sigcap"):
            Study.open(study.path, passphrase)
        (newcomer,) = collect(study, 1)
    assert list(tmp_path.iterdir()) == [study.path]
    assert sys.platform == "win32" or stat.S_IMODE(study.path.stat().st_mode) == 0o600
    with Study.open(study.path, passphrase) as study:
        assert (list(study.corpus()), study.passphrase) == ([stayer, newcomer], passphrase)


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not text")
def test_a_folder_whose_name_is_not_text_serves(tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    with new_study(folder) as study:
        (code,) = collect(study, 1)
        study.backups.make()
        study.copies.log(folder / "out", "csv", [code])
        result = withdraw(study, code)
    assert (len(result.backups_cleaned), len(result.exports)) == (1, 1)
