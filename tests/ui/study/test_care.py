"""Upgrading, repairing and encrypting a study from the window."""

import shutil

import pytest
from PySide6.QtWidgets import QLineEdit

from sigcap.study.study import Study, needs_upgrade
from sigcap.ui import navigation
from sigcap.ui.start import StartScreen
from sigcap.ui.study import dialogs
from tests.study.collecting import collect, new_study, tamper
from tests.study.storage.test_upgrade import FORMAT_1
from tests.ui.driving import dialog, field, settle


def opened(shell, path):
    shell.push(StartScreen(shell))
    navigation.open_study(shell, path)
    settle(shell)


def test_a_large_study_of_format_1_is_upgraded_in_the_background(shell, tmp_path, monkeypatch):
    monkeypatch.setattr("sigcap.flows.open_study._LARGE_STUDY_BYTES", 1)
    opened(shell, path := shutil.copy(FORMAT_1, tmp_path / "old.sigcap"))
    assert len(shell.screens[-1].people.table.rows) == 2
    assert not needs_upgrade(path, None)


def test_a_damaged_study_is_repaired_and_can_then_be_encrypted(shell, tmp_path):
    with new_study(tmp_path) as study:
        codes = collect(study, 2)
    tamper(study.path, "UPDATE consents SET published = 0")
    opened(shell, study.path)
    dialog(shell).confirm_button.click()
    settle(shell)
    flow = shell.screens[-1].flow
    assert "has been rebuilt" in shell.toast.text()

    dialogs.change_passphrase(shell, flow)
    asking = dialog(shell)
    asking.confirm_button.click()
    assert "Type a passphrase" in asking.problem.text()
    for name in ("New passphrase", "Once more"):
        field(asking, QLineEdit, name).setText("correct horse")
    asking.confirm_button.click()
    settle(shell)
    assert flow.study.passphrase == "correct horse"
    with Study.open(study.path, "correct horse", read_only=True) as reader:
        assert list(reader.corpus(published_only=True)) == codes


def test_the_operator_is_told_that_an_older_copy_was_put_right(shell, tmp_path):
    with new_study(tmp_path) as study:
        older = shutil.copy(study.path, tmp_path / "older.sigcap")
        collect(study, 1)
    opened(shell, shutil.copy(older, study.path))
    assert "has been put back; takes: 4." in shell.toast.text()


@pytest.mark.parametrize("table", ["tallies", "visits"])
def test_damage_that_shows_only_on_the_studys_screen_is_repaired_too(shell, tmp_path, table):
    with new_study(tmp_path) as study:
        collect(study, 2)
        page = study.store.value("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
        size = int(study.store.value("PRAGMA page_size"))
    with study.path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    opened(shell, study.path)
    dialog(shell).confirm_button.click()
    settle(shell)
    assert len(shell.screens[-1].people.table.rows) == 2
