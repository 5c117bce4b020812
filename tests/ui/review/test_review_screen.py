import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
)

from sigcap.flows.demo import create_demo
from sigcap.flows.profiles import MEASURING, measuring_job, store_profiles
from sigcap.study.records import Status
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.review.screen import ReviewScreen
from sigcap.ui.widgets.dialogs import Dialog
from tests.analysis.corpora import as_folder, signing_in
from tests.flows.runner import run_now
from tests.study.collecting import QUERY, new_study
from tests.ui import driving

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
TIMEOUT_MS = 120_000  # The background process may have to compile the kernels.


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    create_demo(path := tmp_path_factory.mktemp("demo") / "demo.sigcap", 4)
    with Study.open(path) as study:
        study.takes.set_findings(study.takes.by(study.signers.all()[2].code)[3].id, [QUERY])
        store_profiles(study, measuring_job(study)())
    return path


@pytest.fixture
def screen(shell, demo, tmp_path):
    with Study.open(shutil.copy(demo, tmp_path)) as study:
        shell.push(screen := ReviewScreen(shell, study))
        yield screen


@pytest.fixture
def press(qtbot):
    def press(key, modifier=Qt.KeyboardModifier.NoModifier):
        qtbot.keyClick(QApplication.focusWidget(), key, modifier)

    return press


def codes(screen):
    return [row.code for row in screen.signers.rows]


def answer(qtbot, screen, text):
    dialog = next(each for each in screen.findChildren(Dialog) if each.isVisible())
    qtbot.keyClicks(dialog.focusWidget(), text)
    qtbot.keyClick(dialog.focusWidget(), Key.Key_Return)
    with qtbot.waitActive(screen.shell):
        screen.shell.activateWindow()


def test_the_table_and_the_zoo_plot_lead_to_the_same_signer(screen, press):
    assert screen.pane.code == codes(screen)[0]
    press(Key.Key_Down)
    assert screen.pane.code == codes(screen)[1]
    assert screen.profile.animal.text().startswith(screen.signers.selected.animals[-1].title())
    screen.zoo.writer_clicked.emit(last := codes(screen)[3])
    assert screen.signers.selected.code == screen.pane.code == last
    assert len(screen.pane.thumbnails.takes) == 25


def test_sorting_keeps_the_selection_and_puts_the_unknown_last(screen, press):
    chosen = screen.pane.code
    for _ in range(6):
        press(Key.Key_S)
    press(Key.Key_S, Qt.KeyboardModifier.ShiftModifier)
    *known, unknown = (row.profile.relative_entropy for row in screen.signers.rows)
    assert (known, unknown) == (sorted(known, reverse=True), None)
    assert screen.signers.selected.code == chosen


def test_typing_filters_and_presses_no_button(screen, press, qtbot):
    wanted = codes(screen)[2]
    press(Key.Key_F, CONTROL)
    qtbot.keyClicks(screen.search, wanted.lower())
    assert codes(screen) == [wanted] == [screen.pane.code]
    qtbot.keyClicks(screen.search, "xnp")
    assert (codes(screen), screen.signers.placeholder) == ([], "No signer matches.")
    assert not screen.findChildren(Dialog)


def test_exclude_annotate_and_restore_by_keys(screen, press, qtbot):
    takes, take = screen.review.study.takes, screen.pane.thumbnails.current
    press(Key.Key_X)
    answer(qtbot, screen, "<b>sneezed")
    assert screen.signers.selected.genuine == 24
    assert screen.pane.remarks.text() == "Excluded: <b>sneezed."
    press(Key.Key_N)
    answer(qtbot, screen, "a cold")
    press(Key.Key_U)
    assert (takes.get(take.id).status, takes.get(take.id).note) == (Status.KEPT, "a cold")
    assert screen.pane.thumbnails.current.id == take.id
    press(Key.Key_H)
    history = screen.findChild(QPlainTextEdit).toPlainText()
    assert (
        history.index("excluded: <b>sneezed") < history.index("a cold") < history.index("restored")
    )


def test_a_query_is_reached_from_the_attention_list_and_answered(screen, press):
    press(Key.Key_2, CONTROL)
    take = screen.pane.thumbnails.current
    assert take.has_open_query
    assert screen.pane.remarks.text() == QUERY.message
    press(Key.Key_Y)
    assert screen.review.study.takes.get(take.id).status is Status.REDONE
    assert not any(concern.take for concern in screen.attention.rows)


def test_replay_moves_the_scrubber_and_survives_a_refresh(screen, press, qtbot):
    player = screen.pane.player
    player.slider.setValue(10)
    press(Key.Key_L)
    press(Key.Key_P)
    screen.review.refresh()
    assert player.view.replaying
    qtbot.waitUntil(lambda: player.slider.value() > 10)
    player.slider.setValue(5)
    assert not player.view.replaying


def test_forgers_are_ranked_and_the_report_is_written(screen, press, qtbot, tmp_path):
    press(Key.Key_3, CONTROL)
    qtbot.waitUntil(lambda: len(screen.forgers.rows) == 3, timeout=TIMEOUT_MS)
    screen.forgers.selectRow(0)
    assert screen.pane.thumbnails.current.record.signer == screen.forgers.rows[0].id
    press(Key.Key_R, CONTROL)
    dialog = screen.findChild(Dialog)
    dialog.findChild(QCheckBox).setChecked(True)
    dialog.confirm_button.click()
    screen.findChild(QFileDialog).accept()
    qtbot.waitUntil(lambda: not screen.review.working, timeout=TIMEOUT_MS)
    assert "image/png" in (tmp_path / "demo-report.html").read_text("utf-8")
    assert screen.review.study.store.value("SELECT format FROM exports") == "report"


def test_a_folder_can_be_looked_at_but_not_changed(shell, tmp_path, qtbot):
    shell.push(screen := ReviewScreen(shell, as_folder(signing_in([1, 4]), tmp_path)))
    qtbot.waitUntil(lambda: not screen.review.working, timeout=TIMEOUT_MS)
    assert [row.animals for row in screen.signers.rows] == [("goat",), ("sheep",)]
    assert screen.pane.player.view.signature.duration < 2
    names = {each.accessibleName() for each in screen.findChildren(QAbstractButton)}
    assert "Replay" in names
    assert not names & {"Exclude…", "Note…"}


def test_a_folder_is_read_again_as_stated(shell, tmp_path, monkeypatch):
    def run_without_measuring(name, *job):
        if name != MEASURING:
            run_now(*job)

    monkeypatch.setattr(shell, "run_job", run_without_measuring)
    (folder := tmp_path / "a").mkdir()
    for seed, name in enumerate(("1_7", "2_7", "1_8")):
        (take,) = SyntheticSigner(seed).sign(1)
        points = np.column_stack((take.t, take.x, take.y))
        np.savetxt(folder / f"{name}.csv", points, delimiter=",", header="t,x,y", comments="")
    shell.push(ReviewScreen(shell, folder))
    assert codes(shell.screens[-1]) == ["1", "2"]
    driving.press(shell, "Ctrl+I")
    pattern = driving.field(driving.dialog(shell), QLineEdit, "Pattern")
    pattern.setText("{take}_{signer}.csv")
    driving.field(driving.dialog(shell), QComboBox, "y runs").setCurrentIndex(1)
    driving.dialog(shell).confirm_button.click()
    assert [codes(screen) for screen in shell.screens] == [["7", "8"]]
    driving.press(shell, "Ctrl+I")
    assert driving.field(driving.dialog(shell), QLineEdit, "Pattern").text().startswith("{take}")
    assert driving.field(driving.dialog(shell), QComboBox, "y runs").currentText() == "Up"
    driving.dialog(shell).reject()


def test_an_empty_study_paints_and_offers_nothing(shell, tmp_path, press):
    with new_study(tmp_path) as study:
        shell.push(screen := ReviewScreen(shell, study))
        for key in (Key.Key_X, Key.Key_N, Key.Key_P, Key.Key_4):
            press(key)
        screen.grab()
    assert screen.signers.placeholder == "There are no signers yet."
    assert not screen.findChildren(Dialog)


def test_the_wordiest_profile_fits(screen, qtbot):
    screen.shell.resize(1280, 720)
    profile = screen.signers.rows[0].profile
    withheld = {"personal_entropy": 9, "relative_entropy": 20, "poor_forgeries": True}
    screen.profile.show_profile(replace(profile, **withheld, re_k=5, re_range=(10, 30)))
    qtbot.wait(20)
    assert "too poor" in screen.profile.meaning.text()
    assert screen.profile.heightForWidth(screen.profile.width()) <= screen.profile.height()


@pytest.mark.parametrize("width", [1200, 1280, 1366])
def test_no_table_cuts_a_meaning_or_a_sentence_short(screen, qtbot, width):
    screen.shell.resize(width, 720)
    for tab, table in enumerate((screen.signers, screen.attention)):
        screen.tabs.setCurrentIndex(tab)
        qtbot.wait(10)
        drawn = table.grab().toImage()
        table.setTextElideMode(Qt.TextElideMode.ElideNone)
        assert table.grab().toImage() == drawn
        assert table.horizontalScrollBar().maximum() == 0


def test_the_groups_of_takes_need_no_scrolling(screen, qtbot):
    screen.shell.resize(1280, 720)
    qtbot.wait(10)
    assert screen.pane.tabs.sizeHint().width() <= screen.pane.tabs.width()
