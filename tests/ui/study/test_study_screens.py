import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
)

import sigcap
from sigcap.exchange.exporting import export
from sigcap.flows.profiles import stored_profiles
from sigcap.study.description import Description
from sigcap.study.merge import merge
from sigcap.study.signers import Consent
from sigcap.study.storage.tallies import drop_derived
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.start import StartScreen
from tests.pens.offscreen import OffscreenPen
from tests.study.collecting import collect, new_study, short
from tests.ui.driving import choose, dialog, field, press, settle


@pytest.fixture
def start(shell):
    shell.push(StartScreen(shell))
    return shell.screens[0]


@pytest.fixture
def home(shell, start, tmp_path):
    with new_study(tmp_path, station="A") as study:
        collect(study, 3)
    navigation.open_study(shell, study.path)
    settle(shell)
    return shell.screens[-1]


def codes(home):
    return [each.signer.code for each in home.people.table.rows][::-1]


@pytest.mark.parametrize("key", ["Ctrl+E", "Ctrl+K", "Ctrl+R", "Ctrl+T", "F2"])
def test_shortcuts_work_while_the_code_box_has_the_focus(shell, home, key):
    assert home.people.search.hasFocus()
    press(shell, key)
    settle(shell)
    assert shell.screens[-1] is not home or dialog(shell).close()


def test_an_encrypted_study_is_made_and_opened_again(shell, start, tmp_path):
    press(shell, "N")
    form = shell.screens[-1]
    form.folder.setText(str(tmp_path / "new"))
    form.editor.findChild(QSpinBox, "genuine_per_set").setValue(3)
    form.passphrase.setText("correct horse")
    form.confirmation.setText("correct house")
    press(shell, "Return")
    assert "differ" in form.problem.text()
    form.confirmation.setText("correct horse")
    press(shell, "Return")
    assert shell.screens[-1].flow.study.protocol.genuine_per_signer == 15
    press(shell, "Esc")

    (path,) = shell.settings.recent_studies
    assert b"SQLite" not in path.read_bytes()
    navigation.open_study(shell, path)
    asking = dialog(shell)
    for typed, screens in (("wrong", 1), ("correct horse", 2)):
        field(asking, QLineEdit, "Passphrase").setText(typed)
        asking.confirm_button.click()
        assert len(shell.screens) == screens


@pytest.mark.parametrize("name", ["", "../outside", "a:b"])
def test_a_name_cannot_be_a_path(shell, start, tmp_path, name):
    press(shell, "N")
    form = shell.screens[-1]
    form.folder.setText(str(tmp_path / "new"))
    form.name.setText(name)
    press(shell, "Return")
    assert "name" in form.problem.text()
    assert not list(tmp_path.iterdir())


def test_nobody_is_enrolled_without_agreeing(shell, home):
    press(shell, "F2", "Return", "Esc")
    assert len(codes(home)) == 3
    press(shell, "F2")
    consent = shell.screens[-1]
    consent.agree.click()
    consent.permissions["published"].click()
    press(shell, "Return")
    signer = home.flow.study.signers.get(shell.screens[-1].visit.code)
    assert (signer.consent, signer.consent_version) == (Consent(published=True), "1")


def test_a_typed_code_starts_a_return_visit(qtbot, shell, home):
    first, _, last = codes(home)
    press(shell, "Return")
    assert shell.screens[-1] is home
    qtbot.keyClicks(home.people.search, first.lower().replace("-", " "))
    press(shell, "Return")
    visit = shell.screens[-1].visit
    assert (visit.code, visit.step.target) == (first, last)


def test_the_export_dialog_says_what_the_description_lacks_and_takes_it(shell, home):
    def says(text):
        return any(text in each.text() for each in exporting.findChildren(QLabel))

    press(shell, "Ctrl+E")
    exporting = dialog(shell)
    assert says("lacks the title, authors, institution, licence")
    next(each for each in exporting.findChildren(QPushButton) if each.text() == "Edit…").click()
    describing = exporting.findChild(QDialog)
    for name, typed in (("Title", "Pilot"), ("Authors", "One, A.; Two, B.;")):
        field(describing, QLineEdit, name).setText(typed)
    describing.confirm_button.click()
    assert home.flow.study.description == Description("Pilot", ["One, A.", "Two, B."])
    assert says("lacks the institution, licence")
    exporting.close()


def test_export_then_withdrawal_names_the_export(shell, home, tmp_path):
    everyone, folder = codes(home), tmp_path / "out"
    press(shell, "Ctrl+E")
    field(dialog(shell), QLineEdit, "Folder").setText(str(folder))
    dialog(shell).confirm_button.click()
    settle(shell)
    dialog(shell).confirm_button.click()
    assert list(sigcap.load(folder)) == everyone

    home.people.search.setText(everyone[1])
    choose(home, "Withdraw and erase…")
    dialog(shell).confirm_button.click()
    assert everyone[1] in dialog(shell).problem.text()
    dialog(shell).findChild(QLineEdit).setText(everyone[1])
    dialog(shell).confirm_button.click()
    settle(shell)
    assert str(folder) in dialog(shell).findChild(QPlainTextEdit).toPlainText()
    assert codes(home) == everyone[::2]


def test_withdrawing_from_a_merged_study_says_to_withdraw_at_the_source(shell, start, tmp_path):
    with (
        new_study(tmp_path, "north", station="N") as north,
        new_study(tmp_path, "south", station="S") as south,
    ):
        (code,) = collect(north, 1)
        collect(south, 1)
        merge([north, south], tmp_path / "both.sigcap")
    navigation.open_study(shell, tmp_path / "both.sigcap")
    home = shell.screens[-1]
    home.people.table.select(code)
    choose(home, "Withdraw and erase…")
    dialog(shell).findChild(QLineEdit).setText(code)
    dialog(shell).confirm_button.click()
    settle(shell)
    assert dialog(shell).findChild(QPlainTextEdit).toPlainText() == (
        f"The study {north.path} also holds their takes: withdraw them there too."
    )


def test_a_failed_backup_is_shown_even_after_leaving_the_study(qtbot, shell, home, monkeypatch):
    def fail(study):
        raise OSError("The disk is full.")

    monkeypatch.setattr("sigcap.study.storage.backups.Backups.make", fail)
    home.flow.visit_ended()
    shell.pop()
    qtbot.waitUntil(lambda: "backup failed. The disk is full." in shell.toast.text())


def test_a_study_whose_drive_is_unplugged_during_an_export_comes_back(qtbot, shell, home, tmp_path):
    path = home.flow.study.path
    with qtbot.captureExceptions():
        home.flow.export(str(tmp_path / "out"), "csv", print, raw=False, internal=False)
        unplugged = path.rename(tmp_path / "elsewhere")
        settle(shell)
    press(shell, "Ctrl+E")
    assert not shell.findChildren(QDialog)
    assert (home.back_button.isEnabled(), home.new_signer.isEnabled()) == (True, False)
    unplugged.rename(path)
    qtbot.waitUntil(home.new_signer.isEnabled)
    assert home.flow.study.signers.enrol(None)


def test_a_failed_job_gives_the_study_back(qtbot, shell, home, tmp_path):
    with qtbot.captureExceptions() as errors:
        press(shell, "Ctrl+E")
        field(dialog(shell), QLineEdit, "Folder").setText(str(tmp_path / "new"))
        field(dialog(shell), QComboBox, "Format").setItemData(0, "one that the job refuses")
        dialog(shell).confirm_button.click()
        settle(shell)
    assert [type(error) for _, error, _ in errors] == [sigcap.SigcapError]
    assert home.isEnabled()
    assert home.flow.study.signers.enrol(None)


def test_a_dropped_folder_is_imported_and_its_bad_file_named(shell, home, tmp_path):
    with new_study(tmp_path, "other", station="B") as other:
        collect(other, 2)
        folder = export(other, tmp_path / "set").folder
    damaged = next(folder.glob("*/**/*.csv"))
    damaged.write_text("t,x,y\n0,1\n")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(folder)])
    home.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, dropped, Qt.NoButton, Qt.NoModifier))
    settle(shell)
    assert len(codes(home)) == 3
    assert "Writers: 2;" in dialog(shell).text.text()
    field(dialog(shell), QLineEdit, "Rate, Hz").setText("fast")
    dialog(shell).confirm_button.click()
    assert "must be a number" in dialog(shell).problem.text()
    field(dialog(shell), QLineEdit, "Rate, Hz").clear()
    field(dialog(shell), QLineEdit, "Rate, Hz").editingFinished.emit()
    settle(shell)
    dialog(shell).confirm_button.click()
    settle(shell)
    assert len(codes(home)) == 5
    assert damaged.name in dialog(shell).findChild(QPlainTextEdit).toPlainText()


def test_a_visit_is_reassigned(shell, home):
    first, second, _ = codes(home)
    home.people.table.select(first)
    choose(home, "Reassign a visit…")
    field(dialog(shell), QLineEdit, "Right code").setText(second)
    dialog(shell).confirm_button.click()
    assert [each.genuine for each in home.people.table.rows][::-1] == [0, 8, 4]


def test_closing_lists_the_gaps_and_stops_new_signers(shell, home):
    choose(home, "Close the collection…")
    gaps = dialog(shell).findChild(QPlainTextEdit).toPlainText().splitlines()
    assert [gap.split(":")[0] for gap in gaps] == codes(home)[1:]
    dialog(shell).confirm_button.click()
    assert not home.new_signer.isEnabled()
    choose(home, "Reopen the collection")
    assert home.new_signer.isEnabled()


def test_leaving_a_study_frees_its_file(shell, home):
    path = home.flow.study.path
    press(shell, "Esc")
    with Study.open(path) as again:
        assert len(again.signers.all()) == 3


def test_the_demo_opens_full_of_animals_and_can_be_joined(shell, start):
    press(shell, "D")
    settle(shell)
    home = shell.screens[-1]
    study = home.flow.study
    assert study.is_synthetic
    assert {device.source for device in study.overview.totals().devices} == {"synthetic"}
    animals = {animal for each in stored_profiles(study).values() for animal in each.animals}
    assert {"goat", "sheep", "lamb"} <= animals
    newcomer = study.signers.enrol(Consent(), forge_only=True)
    assert study.schedule.advance(newcomer.code).target == codes(home)[-1]


def test_a_copy_gets_its_own_station_prefix(shell, home):
    choose(home, "Station prefix…")
    for typed in ("b2", "b"):
        field(dialog(shell), QLineEdit, "Prefix").setText(typed)
        dialog(shell).confirm_button.click()
    assert home.flow.study.signers.enrol(None).code.startswith("B-001")


def test_after_a_visit_enter_does_not_start_another_under_the_same_code(qtbot, shell, home):
    qtbot.keyClicks(home.people.search, codes(home)[0])
    press(shell, "Return", "Esc", "L")
    qtbot.waitUntil(lambda: shell.screens[-1] is home, timeout=180_000)
    press(shell, "Return")
    assert shell.screens[-1] is home


def test_what_a_review_was_measuring_is_kept_after_leaving_it(shell, home, monkeypatch):
    study = home.flow.study
    study.derived_cache.write()
    drop_derived(study.store)
    monkeypatch.setattr(home.flow, "measure_profiles", lambda: None)
    field(home, QPushButton, "Review").click()
    shell.pop()
    settle(shell)
    assert set(stored_profiles(study)) == set(codes(home))


def test_a_second_session_starts_early_only_when_that_is_chosen(shell, start, tmp_path):
    study = new_study(tmp_path, protocol=short(sessions=2, days_between_sessions=7))
    collect(study, 1)
    home = navigation.show_study(shell, study)
    sessions = []
    for plan in (0, 1):
        home.people.table.selectRow(0)
        press(shell, "Return")
        field(dialog(shell), QComboBox, "Today").setCurrentIndex(plan)
        dialog(shell).confirm_button.click()
        step = shell.screens[-1].visit.step
        sessions.append(step and step.session)
        shell.pop()
    assert sessions == [None, 2]


def test_training_in_a_study_leads_a_good_trainee_to_a_visit(shell, start, tmp_path):
    study = new_study(tmp_path)
    collect(study, 1)
    navigation.train_in(shell, study)
    press(shell, "Return", "Space", "Return")
    shell.screens[-1].targets.select("Synthetic F")
    press(shell, "Return")
    for own in SyntheticSigner(2).sign(5, start=10):
        OffscreenPen(shell.screens[-1].pad).sign(own)
    settle(shell)
    press(shell, "Esc", "G")
    assert shell.screens[-1].visit.step.target == study.signers.all()[0].code


def test_a_large_window_widens_the_zoo_and_keeps_the_header_at_the_top(shell, home):
    narrow = home.zoo.width()
    shell.resize(1920, 1080)
    settle(shell)
    assert home.zoo.width() > 1.3 * narrow
    press(shell, "F2")
    settle(shell)
    assert shell.screens[-1].back_button.y() == home.back_button.y()
