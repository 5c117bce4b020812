import gc
import os
import shutil
import time
import weakref
from dataclasses import replace
from functools import partial

import psutil
import pytest
from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QDesktopServices, QPixmap, QPixmapCache
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QPushButton

from sigcap.capture.calibration import from_stated_size, save_calibration
from sigcap.capture.recorder import Recorder
from sigcap.capture.samples import Frame
from sigcap.flows.visit_keys import VisitKey
from sigcap.flows.visit_state import Phase
from sigcap.study.errors import StorageError
from sigcap.study.protocol import Protocol
from sigcap.study.records import Role
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.pen.guide import to_paper
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.start import StartScreen
from tests.engine.checks.takes import LINE
from tests.pens.offscreen import OffscreenPen
from tests.study.collecting import ALL, QUERY, collect, new_study
from tests.systems import only_on
from tests.ui.driving import answer, press, settle

SIGNER, STRANGER = SyntheticSigner(2, duration=2), SyntheticSigner(14, duration=2)


@pytest.fixture
def begin_visit(shell, tmp_path):
    def begin(earlier=0, **settings):
        (tmp_path / "disk").mkdir()
        protocol = Protocol.of({"sets": ["genuine", "forgery"]} | settings)
        study = new_study(tmp_path / "disk", protocol=protocol)
        collect(study, earlier)
        shell.push(StartScreen(shell))
        navigation.show_study(shell, study)
        shell.screens[-1].visits.start_visit(study.signers.enrol(ALL).code)
        press(shell, "F12")  # Lets the window take its full size.
        screen = shell.screens[-1]
        return screen, OffscreenPen(screen.pad)

    return begin


def sign(pen, *signatures):
    for each in signatures:
        pen.sign(each)


def test_keys_end_redo_restore_and_skip_a_take(shell, begin_visit):
    screen, pen = begin_visit()
    pen.write(SIGNER.sign(1)[0])
    numbers = [screen.visit.step.number]
    for key in ("Space", "R", "U", "S"):
        press(shell, key)
        numbers.append(screen.visit.step.number)
    assert numbers == [1, 2, 1, 2, 3]


def test_pausing_saves_the_take_under_way_and_then_counts_nothing(shell, begin_visit):
    screen, pen = begin_visit()
    pen.write(SIGNER.sign(1)[0])
    press(shell, "Esc")
    sign(pen, *SIGNER.sign(1, 1))
    press(shell, "Esc")
    sign(pen, *SIGNER.sign(1, 2))
    assert [take.counts for take in screen.visit.takes] == [True, False, True]


def test_the_visit_cannot_end_with_a_query_open_and_is_backed_up(qtbot, shell, begin_visit):
    screen, pen = begin_visit()
    study = screen.visit.study
    sign(pen, *SIGNER.sign(4), *STRANGER.sign(1))
    press(shell, "Return")
    settle(shell)
    assert screen.is_open
    assert "Signature 5" in screen.question.heading.text()
    answer(shell, "K")
    press(shell, "F")
    qtbot.waitUntil(lambda: not screen.is_open)
    qtbot.waitUntil(lambda: any(study.backups.folder.glob("*.sigcap")))
    with Study.open(next(study.backups.folder.glob("*.sigcap")), read_only=True) as backup:
        assert [len(writer.genuine) for writer in backup.corpus().values()] == [5]


def test_nothing_of_a_visit_stays_in_memory_after_it(shell, begin_visit):
    screen, pen = begin_visit()
    sign(pen, *SIGNER.sign(2))
    settle(shell)
    kept = list(map(weakref.ref, (screen, screen.visit, screen.visit.live)))
    assert QPixmapCache.insert("a thumbnail", QPixmap(8, 8))
    shell.pop()
    del screen, pen
    settle(shell)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert [each() for each in kept] == [None] * 3
    assert not QPixmapCache.find("a thumbnail", QPixmap())


def test_a_target_at_true_size_has_the_scale_of_the_frame(shell, begin_visit):
    save_calibration(
        from_stated_size((128, 72), Frame(0, 0, 1280, 720), "Test pen", screen_setup())
    )
    screen, pen = begin_visit(earlier=1, frame_mm=[37.5, 17.5])
    sign(pen, *SIGNER.sign(5))
    settle(shell)
    while screen.visit.queries:
        answer(shell, "K")
    press(shell, "Return")
    card = screen.signer_view.target
    assert card.size_note.text() == "True size"
    frame_px_per_mm = screen.pad.frame_rect.width() / 37.5
    assert card.view._scale(card.view.signature) == pytest.approx((frame_px_per_mm,) * 2)


def test_a_double_press_does_not_skip_the_practice(shell, begin_visit, double_press):
    screen, pen = begin_visit(earlier=1)
    sign(pen, *SIGNER.sign(5))
    settle(shell)
    double_press(3600)
    for _ in range(2):
        QTest.keyClick(shell.windowHandle(), Qt.Key_Return)
    screen.buttons[VisitKey.START_FORGING].click()
    assert screen.visit.phase is Phase.PRACTISING
    double_press(0)
    press(shell, "Return")
    assert screen.visit.phase is Phase.SIGNING


def test_hidden_feedback_appears_when_the_visit_is_done(shell, begin_visit):
    screen, pen = begin_visit(show_feedback=False)
    sign(pen, *SIGNER.sign(4))
    assert not screen.panel.isVisible()
    sign(pen, *SIGNER.sign(1, 4))
    settle(shell)
    assert screen.panel.isVisible()
    assert screen.panel.profile.animal.text().startswith("Sheep")


@pytest.mark.parametrize(("sees", "replays"), [("still", 0), ("replay", 2), ("traced", 2)])
def test_a_forgery_records_what_was_shown(shell, begin_visit, sees, replays):
    screen, pen = begin_visit(earlier=1, forger_sees=sees)
    place = screen.pad.geometry()
    sign(pen, *SIGNER.sign(5))
    press(shell, "Return", "P", "Return")
    assert screen.signer_view.target.isVisible()
    assert screen.signer_view.target.size_note.text() == "Not to scale"  # No calibration.
    assert screen.pad.geometry() == place
    sign(pen, *STRANGER.sign(1))
    forgery = screen.visit.takes[-1]
    assert (forgery.kind, forgery.circumstances.replays) == (sees, replays)


@only_on("linux", "to delete a file that is open")
def test_a_take_outlives_its_folder(shell, begin_visit, tmp_path):
    screen, pen = begin_visit()
    sign(pen, *SIGNER.sign(1))
    settle(shell)
    shutil.rmtree(tmp_path / "disk")
    sign(pen, *SIGNER.sign(1, 1))
    assert "held" in screen.status_line.unsaved.text()
    assert not shell.close()
    screen.continue_in(tmp_path / "rescued.sigcap")
    assert not screen.status_line.unsaved.isVisible()
    with Study.open(tmp_path / "rescued.sigcap", read_only=True) as rescued:
        assert len(rescued.takes.by(screen.visit.code)) == 2


def test_a_key_in_mid_take_neither_cuts_it_nor_hits_another_take(shell, begin_visit):
    screen, pen = begin_visit(earlier=1)
    sign(pen, *SIGNER.sign(1))
    pen.write(LINE)
    press(shell, "R")
    pen.write(SIGNER.sign(1, 1)[0])
    press(shell, "S", "U", "Space")
    assert [take.counts for take in screen.visit.takes] == [True, False, True]
    assert screen.visit.step.number == 3

    sign(pen, *SIGNER.sign(3, 2))
    press(shell, "S", "Return")
    pen.write(STRANGER.sign(1)[0])
    press(shell, "Return")
    assert screen.visit.takes[-1].role is Role.PRACTICE
    assert (screen.visit.phase, screen.visit.step.number) == (Phase.SIGNING, 1)


def test_a_take_finished_just_as_the_pause_ends_is_filed_under_what_is_asked_now(
    shell, begin_visit, monkeypatch
):
    screen, pen = begin_visit(earlier=1)
    sign(pen, *SIGNER.sign(5))
    press(shell, "Return", "Esc")
    pen.write(STRANGER.sign(1)[0])
    monkeypatch.setattr(Recorder, "is_busy", lambda *_: True)
    press(shell, "Esc")
    screen.pad.finish()
    assert screen.visit.takes[-1].role is Role.PRACTICE


def test_a_join_on_paper_does_not_ask_for_the_used_frame_again(shell, begin_visit):
    screen, pen = begin_visit(paper=True)
    sheet = screen.visit.sheet
    frame, to_desktop = sheet.frame(0), to_paper(screen.pad, sheet, None).inverted()[0]
    box = to_desktop.mapRect(QRectF(frame.left, frame.top, frame.width, frame.height)).getRect()
    for half in SIGNER.sign(2):
        pen.sign(half, box)
    press(shell, "J")
    assert screen.visit.selected.circumstances.paper_frame == 1
    assert screen.signer_view.prompt.text().endswith("Use frame 2")


def test_the_checks_survive_a_crash_of_the_engine(shell, begin_visit):
    screen, pen = begin_visit()
    sign(pen, *SIGNER.sign(4))
    settle(shell)
    pids = []
    shell.live_worker.run(os.getpid, pids.append)
    settle(shell)
    engine = psutil.Process(*pids)
    engine.suspend()
    sign(pen, *STRANGER.sign(1))
    engine.kill()
    settle(shell)
    assert "Signature 5" in screen.question.heading.text()


def test_a_query_that_could_not_be_stored_is_raised_before_the_visit_ends(
    qtbot, shell, begin_visit, monkeypatch
):
    def refuse(*_):
        raise StorageError("The disk is full.")

    screen, pen = begin_visit()
    sign(pen, *SIGNER.sign(4), *STRANGER.sign(1))
    with monkeypatch.context() as patch, qtbot.captureExceptions():
        patch.setattr(screen.visit.study.takes, "set_findings", refuse)
        settle(shell)
    assert not screen.visit.queries
    press(shell, "Return")
    settle(shell)
    assert screen.is_open
    assert "Signature 5" in screen.question.heading.text()


def test_checks_cut_off_by_closing_are_made_when_the_study_is_next_opened(shell, begin_visit):
    screen, pen = begin_visit()
    path = screen.visit.study.path
    sign(pen, *SIGNER.sign(4), *STRANGER.sign(1))
    shell.pop_to_first()
    navigation.open_study(shell, path)
    home = shell.screens[-1]
    assert home.people.table.rows[0].queries == 0
    settle(shell)
    assert home.people.table.rows[0].queries == 1


def test_the_menus_keys_do_nothing_in_a_visit(shell, begin_visit):
    screen, _ = begin_visit()
    shell.menuBar().show()  # As on macOS.
    press(shell, "Ctrl+N", "Ctrl+O", "Ctrl+Q", "Ctrl+M")
    assert (shell.screens[-1], QApplication.activeModalWidget()) == (screen, None)
    assert shell.settings.flag("muted") is False


def test_a_visit_says_why_the_tablet_is_not_calibrated(begin_visit):
    save_calibration(from_stated_size((160, 100), Frame(0, 0, 1280, 720), "Other", screen_setup()))
    screen, pen = begin_visit()
    pen.move(300, 300)
    assert "another tablet" in screen.side.station.text()


def test_background_work_does_not_move_the_pad(qtbot, shell, begin_visit):
    screen, _ = begin_visit()
    settle(shell)
    place = screen.pad.geometry()
    shell.run_job("Waiting", partial(time.sleep, 3600), print)
    qtbot.wait(50)
    assert screen.pad.geometry() == place


def gesture(pen):
    x, y, _, _ = pen.box(0)
    pen.hover(x, y, after=2)
    pen.tap(x, y)
    pen.hover(x, y, after=0.2)
    pen.down(x, y, 0.5)
    for _ in range(30):
        pen.seconds += 0.05
        pen.move(x, y, 0.5)
    pen.up(x, y)
    pen.hover(x, y, after=2)


def test_a_first_mcyt_visit_costs_at_most_eight_actions(qtbot, shell, tmp_path, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    study = new_study(tmp_path, protocol=Protocol.load("mcyt"))
    others = collect(study, 5)
    (tmp_path / "slip.pdf").touch()  # The last signer's, which must not cost a confirmation.
    shell.push(StartScreen(shell))
    navigation.show_study(shell, study)
    settle(shell)
    actions = ["F2", "Space", "Return"]
    press(shell, *actions)
    screen = shell.screens[-1]
    monkeypatch.setattr(screen.visit.live, "_run", lambda *_: None)  # No check, so no question.
    monkeypatch.setattr(type(screen.visit.live), "is_busy", False)
    pen, takes = OffscreenPen(screen.pad), iter(SyntheticSigner(2, duration=1).sign(50))
    while screen.visit.step:
        if screen.visit.phase is Phase.SIGNING:
            pen.sign(next(takes))
            continue
        before = screen.visit.phase
        gesture(pen)
        assert screen.visit.phase is not before
        for each in screen.findChildren(QLabel):
            assert not any(code in each.text() + each.toolTip() for code in others)
    assert sum(take.counts for take in screen.visit.takes) == 50
    assert 49 in screen.thumbnails.in_view
    assert screen.signer_view.code.isVisible()
    actions += ["Return", "Return"]
    press(shell, "Return")
    QTest.keyClick(screen.findChild(QFileDialog).focusWidget(), Qt.Key_Return)
    qtbot.waitUntil(lambda: not screen.is_open)
    assert (tmp_path / "slip-2.pdf").stat().st_size
    assert len(actions) <= 8


def test_a_long_question_shows_whole_and_a_second_key_does_not_answer_the_next(shell, begin_visit):
    screen, pen = begin_visit()
    sign(pen, *SIGNER.sign(2))
    settle(shell)
    place, visit, question = screen.pad.geometry(), screen.visit, screen.question
    query = replace(QUERY, message="This is unlike their other takes. " * 25)
    visit._check_finished([visit.study.takes.set_findings(t.id, [query]) for t in visit.takes])
    shell.notify("A backup failed. " * 15, "warn")
    settle(shell)
    message = question.message
    assert "1 of 2" in question.heading.text()
    assert message.geometry().bottom() < question.take.geometry().top()
    assert message.fitting_font().pixelSize() >= 11
    assert screen.pad.geometry() == place
    for each in (question, *screen.findChildren(QPushButton)):
        box = QRect(each.mapTo(shell, each.rect().topLeft()), each.size())
        assert not (each.isVisible() and box.intersects(shell.toast.geometry()))
    answer(shell, "K")
    assert not question.is_answerable
    press(shell, "K")
    assert len(visit.queries) == 1
    press(shell, "Ctrl+Z")
    assert len(visit.queries) == 2


def test_any_take_can_be_redone_and_counted_from_its_thumbnail(shell, begin_visit):
    screen, pen = begin_visit()
    sign(pen, *SIGNER.sign(3))
    first = screen.thumbnails.box_of(0).center().toPoint()
    QTest.mouseClick(screen.thumbnails, Qt.LeftButton, pos=first)
    press(shell, "R", "Right", "R", "Left", "C")
    assert [take.counts for take in screen.visit.takes] == [True, False, True]
