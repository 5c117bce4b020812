import shutil
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigcap.errors import SigcapError
from sigcap.study.integrity import check_integrity
from sigcap.study.study import Study
from tests.study.collecting import collect, new_study


def test_only_the_latest_backups_of_each_study_are_kept(study, tmp_path):
    with Study.open(shutil.copy(study.path, tmp_path / "second station.sigcap")) as other:
        theirs = other.backups.make()
    ours = [study.backups.make() for _ in range(study.backups.KEPT + 2)]
    assert set(study.backups.folder.iterdir()) == {theirs, *ours[-study.backups.KEPT :]}
    assert sys.platform == "win32" or stat.S_IMODE(theirs.stat().st_mode) == 0o600


def test_a_damaged_study_does_not_push_out_its_good_backups(tmp_path):
    with new_study(tmp_path) as study:
        collect(study, 2)
        good = [study.backups.make() for _ in range(study.backups.KEPT)]
        page = study.store.value("SELECT rootpage FROM sqlite_schema WHERE name = 'recordings'")
    with study.path.open("rb+") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    with Study.open(study.path) as study:
        with pytest.raises(SigcapError, match=r"study\.sigcap is damaged"):
            study.backups.make()
        assert sorted(study.backups.folder.iterdir()) == good


def test_backups_made_while_collecting_are_consistent(study):
    collect(study, 20)
    with ThreadPoolExecutor(1) as pool:
        backups = [pool.submit(study.backups.make) for _ in range(study.backups.KEPT)]
        while not backups[-1].done():
            collect(study, 1)
    for backup in backups:
        with Study.open(backup.result()) as copy:
            assert check_integrity(copy).problems == []
            assert len(copy.corpus()) >= 20


def test_nothing_is_collected_in_a_file_that_would_be_rotated_out(study, tmp_path):
    backup = study.backups.make()
    with Study.open(backup) as opened, pytest.raises(SigcapError, match="copy it out"):
        collect(opened, 1)
    with Study.open(backup.rename(tmp_path / backup.name)) as restored:
        assert collect(restored, 1)
