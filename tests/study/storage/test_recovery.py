"""A study that can no longer be read, while a take is waiting to be saved."""

import shutil
import sys

import pytest

from sigcap.errors import SigcapError
from sigcap.study.errors import StorageError
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.records import Draft
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import (
    ALL,
    capture,
    collect,
    contents,
    new_study,
    stored_piece,
    visit,
    write,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="spoils a file that is open")


def fail_in_mid_set(study):
    """Returns the signer, their takes so far, the one that is held, and the file as it was."""
    code = study.signers.enrol(ALL).code
    saved = [write(study, code).id for _ in range(3)]
    held = Draft(study.schedule.advance(code), capture())
    original = shutil.copy(study.path, study.path.with_name("original.sigcap"))
    study.path.write_bytes(b"\xff" * 8192)
    with pytest.raises(StorageError):
        study.takes.save(held)
    return code, saved, held, original


@pytest.mark.parametrize("passphrase", [None, "secret"])
@pytest.mark.parametrize("backed_up", [True, False])
def test_the_visit_goes_on_and_the_original_can_be_merged_in(tmp_path, passphrase, backed_up):
    with new_study(tmp_path, passphrase=passphrase) as study:
        earlier = collect(study, 2)
        before = contents(study)
        if backed_up:
            study.backups.make()
        code, saved, held, original = fail_in_mid_set(study)
        warning = study.continue_in(tmp_path / "rescued.sigcap")
        assert ("its latest backup" in warning, "merge" in warning) == (backed_up, True)
        study.takes.save(held)
        later = [take.id for take in visit(study, code)]
        assert [take.id for take in study.takes.by(code)] == [*saved, held.id, *later]
        assert len(later) == 4
        assert study.takes.capture(saved[0])
        assert check_integrity(study).problems == []
        with Study.open(original, passphrase) as found:
            assert merge([study, found], tmp_path / "all.sigcap").passphrase == passphrase
    with Study.open(tmp_path / "all.sigcap", passphrase) as whole:
        assert list(whole.corpus()) == [*earlier, code]
        assert all(set(takes) <= set(contents(whole)[writer]) for writer, takes in before.items())
        assert check_integrity(whole).problems == []


def test_an_old_backup_brings_back_neither_a_consent_nor_a_signer(study, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    study.backups.set_folder(drive)
    leaver, refuser, _ = collect(study, 3)
    piece = stored_piece(study, study.takes.by(leaver)[0].id)
    study.backups.make()
    study.backups.make().write_bytes(b"damaged")
    away = drive.rename(tmp_path / "away")
    withdraw(study, leaver)
    away.rename(drive)
    study.signers.set_consent(refuser, Consent())
    fail_in_mid_set(study)
    assert "its latest backup" in study.continue_in(tmp_path / "rescued.sigcap")
    assert study.signers.get(refuser).consent == Consent()
    assert piece not in study.path.read_bytes()
    assert check_integrity(study).problems == []


def test_a_place_that_will_not_do_leaves_another_to_try(study, tmp_path):
    collect(study, 1)
    _, _, held, original = fail_in_mid_set(study)
    for unfit in (tmp_path / "absent" / "rescued.sigcap", original):
        with pytest.raises(SigcapError, match=r"cannot be found|exists already"):
            study.continue_in(unfit)
    study.continue_in(tmp_path / "rescued.sigcap")
    assert study.takes.save(held).counts
