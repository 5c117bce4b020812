"""The study's drive is pulled out while its passphrase is being changed."""

import sys

import pytest

from sigcap.study.errors import StorageError
from sigcap.study.storage import store
from sigcap.study.study import Study
from tests.study.collecting import ALL, collect, new_study


@pytest.mark.skipif(sys.platform == "win32", reason="A folder with an open lock cannot be moved")
@pytest.mark.parametrize("in_force", ["old", "new"], ids=["before the rewrite", "after it"])
def test_the_study_says_so_and_comes_back_with_its_drive(tmp_path, monkeypatch, in_force):
    drive, away, rewrite = tmp_path / "drive", tmp_path / "away", store.rewrite

    def pull_out(source, passphrase):
        if in_force == "new":
            rewrite(source, passphrase)
        source.close()
        drive.rename(away)
        if in_force == "old":
            raise StorageError("The disk is gone.")

    drive.mkdir()
    monkeypatch.setattr(store, "rewrite", pull_out)
    with new_study(drive, passphrase="old") as study:
        collect(study, 1)
        backup = study.backups.make()
        for action in (
            lambda: study.change_passphrase("new"),
            study.signers.all,
            lambda: study.signers.enrol(ALL),
            study.backups.make,
        ):
            with pytest.raises(StorageError):
                action()
        Study.open(backup, in_force, read_only=True).close()
        away.rename(drive)
        study.signers.enrol(ALL)
        assert (len(study.signers.all()), study.passphrase) == (2, in_force)
