import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QDialog, QFileDialog, QLineEdit

import sigcap
from sigcap.capture.calibration import from_stated_size, save_calibration
from sigcap.capture.samples import Frame
from sigcap.flows.enrolment import EnrolmentPhase
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.enrolment import screen as screen_module
from sigcap.ui.enrolment.screen import EnrolmentScreen
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.widgets.strength_meter import StrengthMeter
from tests.engine.checks.takes import LINE
from tests.flows.pieces import HeldRunner
from tests.flows.runner import run_now
from tests.pens.offscreen import OffscreenPen
from tests.ui.driving import dialog, press

SIGNER = SyntheticSigner(14, duration=2.6)
OWN = SIGNER.sign(7)
(STRANGER,) = SyntheticSigner(2, duration=2.6).sign(1)


class OpenCheck:
    """The screen at 1280 x 720, with a pen and a keyboard."""

    def __init__(self, shell, qtbot, **options):
        self.shell, self.qtbot = shell, qtbot
        self.screen = EnrolmentScreen(shell, **options)
        shell.push(self.screen)
        qtbot.wait(10)
        self.pen = OffscreenPen(self.screen.signing.pad)

    def sign(self, *signatures):
        for signature in signatures:
            self.pen.sign(signature)

    def press(self, key):
        self.qtbot.keyClick(self.shell.focusWidget() or self.shell, key)


@pytest.fixture
def open_check(shell, qtbot, monkeypatch):
    monkeypatch.setattr(shell.live_worker, "run", run_now)
    return lambda **options: OpenCheck(shell, qtbot, **options)


def test_a_clerk_does_it_all_from_the_keyboard(open_check, qtbot):
    check = open_check()
    screen, page = check.screen, check.screen.verdict
    check.sign(OWN[0], LINE)
    assert "straight line" in screen.signing.notice.text()
    check.sign(STRANGER)
    check.press(Qt.Key_R)
    assert screen.signing.prompt.text() == "Your signature: 2 of 5"
    check.sign(*OWN[1:5])
    assert page.isVisible()
    (meter,) = (each for each in page.findChildren(StrengthMeter) if each.isVisible())
    assert meter.value == screen.flow.record.as_json()["strength"]
    assert (page.headline.text(), page.profile.animal.text()) == ("✓ Accept", "Sheep")
    assert page.profile.personal.value == pytest.approx(sigcap.personal_entropy(OWN[:5]), rel=0.02)
    assert page.headline.mapTo(page, QPoint()).y() < page.profile.mapTo(page, QPoint()).y()

    chosen = (screen.flow.record.result.odd_one + 1) % 5
    check.press(Qt.Key_L)
    check.press(Qt.Key_R)
    check.sign(OWN[6])
    assert page.strip.takes[chosen].duration == pytest.approx(OWN[6].duration, abs=0.02)

    check.press(Qt.Key_F)
    assert screen.signing.target.view.signature in page.strip.takes
    qtbot.wait(10)
    check.sign(*SyntheticSigner(3).forge(SIGNER, 0.9, 5))
    assert page.profile.relative.value > 0

    check.press(Qt.Key_N)
    qtbot.keyClick(dialog(check.shell), Qt.Key_Return)
    assert (screen.signing.prompt.text(), screen.flow.record) == ("Your signature: 1 of 5", None)


def test_redo_drops_the_take_under_way_and_never_the_good_one_before_a_fault(open_check):
    check = open_check()
    check.pen.write(OWN[0])
    check.press(Qt.Key_Space)
    check.pen.write(OWN[1])
    check.press(Qt.Key_R)
    check.sign(LINE)
    check.press(Qt.Key_R)
    (kept,) = check.screen.flow.takes
    assert kept.signature.duration == pytest.approx(OWN[0].duration, abs=0.02)


def test_the_target_is_shown_at_the_scale_of_the_forgers_ink(open_check, qtbot):
    save_calibration(
        from_stated_size((256, 144), Frame(0, 0, 1280, 720), "Test pen", screen_setup())
    )
    check = open_check()
    for signature in OWN[:5]:
        check.pen.sign(signature, check.pen.box(0.25))
    check.press(Qt.Key_F)
    qtbot.wait(10)
    card = check.screen.signing.target
    assert card.size_note.text() == "True size"
    assert card.view._scale(card.view.signature) == pytest.approx((5, 5))


def test_a_sixth_signature_under_way_is_waited_for_and_reported(open_check, shell, monkeypatch):
    check = open_check()
    check.sign(*OWN[:4])
    monkeypatch.setattr(shell.live_worker, "run", held := HeldRunner())
    check.sign(OWN[4])
    check.pen.write(OWN[5])
    held.finish()
    assert check.screen.flow.waits_for_pen
    check.press(Qt.Key_Space)
    held.finish()
    assert "One extra take" in check.screen.verdict.remark.text()


def test_a_problem_with_the_pen_is_shown_while_it_lasts(open_check):
    page = open_check().screen.signing
    for problem in ("A pen is lying on the tablet.", ""):
        page.pad.pen_problem_changed.emit(problem)
        assert page.notice.text() == problem


def test_overruling_and_saving(open_check, qtbot, tmp_path):
    check = open_check()
    check.sign(*OWN[:5])
    check.press(Qt.Key_O)
    dialog = check.screen.findChild(QDialog)
    dialog.confirm_button.click()
    assert "reason" in dialog.problem.text()
    dialog.findChild(QLineEdit).setText("<b>Hand in a cast")
    dialog.confirm_button.click()
    page = check.screen.verdict
    assert (page.headline.text(), page.reason.text()) == (
        "! Accept with a flag",
        "<b>Hand in a cast",
    )

    with qtbot.waitActive(check.shell):
        check.shell.activateWindow()
    check.press(Qt.Key_S)
    picker = check.screen.findChild(QFileDialog)
    picker.setDirectory(str(tmp_path))
    picker.accept()
    (folder,) = tmp_path.iterdir()
    assert "Hand in a cast" in (folder / "verdict.json").read_text()


def test_escape_declines_a_request_and_then_leaves_with_the_verdict(open_check):
    records = []
    check = open_check(finished=records.append)
    check.sign(STRANGER, *OWN[:4])
    assert check.screen.signing.prompt.text() == "Please sign once more"
    check.press(Qt.Key_Escape)
    assert "not look like" in check.screen.verdict.overlay_caption.text()
    check.press(Qt.Key_Escape)
    assert [record.verdict.outcome for record in records] == ["flag"]


@pytest.mark.parametrize("takes", [OWN[:5], [STRANGER, *OWN[:4]]], ids=["verdict", "once more"])
def test_closing_the_window_asks_before_it_discards_five_signatures(open_check, shell, takes):
    check = open_check()
    check.sign(*takes)
    pad = check.screen.signing.pad
    mode = pad._mode
    assert not shell.close()
    assert not shell.close()
    check.screen.refresh()  # As a job's late answer would.
    assert pad._mode.name == "OFF"
    dialog(shell).reject()
    assert (len(check.screen.flow.takes), pad._mode) == (5, mode)
    assert not shell.close()
    dialog(shell).confirm_button.click()
    assert (shell.screens, shell.isVisible()) == ([], False)


def asks_before_next_person(check, *, only_looks=False):
    """Go on to the next person, discarding if asked, and have them sign."""
    flow = check.screen.flow
    press(check.shell, "N")
    if asks := check.screen.flow is flow:
        dialog(check.shell).findChild(QCheckBox).setChecked(only_looks)
        dialog(check.shell).confirm_button.click()
    assert not check.screen.flow.takes
    check.sign(*OWN[:5])
    return asks


def test_next_person_asks_each_time_before_it_discards_an_enrolment(open_check, shell, tmp_path):
    check = open_check()
    check.sign(*OWN[:5])
    press(shell, "N")
    dialog(shell).findChild(QCheckBox).setChecked(True)
    dialog(shell).reject()
    assert check.screen.verdict.isVisible()
    assert asks_before_next_person(check)
    assert asks_before_next_person(check)
    check.screen._save(tmp_path)
    assert not asks_before_next_person(check)


def test_a_clerk_who_only_looks_is_not_asked_until_they_save_or_number_one(open_check, tmp_path):
    check = open_check()
    check.sign(*OWN[:5])
    assert asks_before_next_person(check, only_looks=True)
    assert not asks_before_next_person(check)
    assert not check.screen.loss()
    check.screen.flow.set_clerk_number("17")
    assert asks_before_next_person(check, only_looks=True)
    check.screen._save(tmp_path)
    assert not asks_before_next_person(check)
    assert asks_before_next_person(check)


def test_closing_the_window_does_not_ask_about_a_saved_enrolment(open_check, shell, tmp_path):
    check = open_check()
    check.sign(*OWN[:5])
    check.screen.flow.save_under(tmp_path)
    assert shell.close()


def test_a_change_to_a_saved_enrolment_is_all_that_is_said_to_be_lost(open_check, tmp_path):
    check = open_check()
    check.sign(*OWN[:5])
    check.screen.flow.save_under(tmp_path)
    check.screen.flow.set_clerk_number("17")
    assert "Discard what is new?" in check.screen.loss()


def test_escape_asks_before_it_discards_the_first_signatures(open_check, shell):
    check = open_check()
    check.sign(*OWN[:4])
    check.press(Qt.Key_Escape)
    dialog(shell).reject()
    check.sign(OWN[4])
    assert check.screen.verdict.isVisible()


def test_closing_the_window_hands_the_verdict_to_a_waiting_command(open_check, shell):
    records = []
    open_check(finished=records.append).sign(*OWN[:5])
    assert shell.close()
    assert [record.verdict.outcome for record in records] == ["accept"]


def test_a_kiosk_does_not_wait_for_ever_nor_interrupt_a_signer(open_check, qtbot, monkeypatch):
    monkeypatch.setattr(screen_module, "_KIOSK_TIMEOUT_MS", 20)
    records = []
    check = open_check(kiosk=True, finished=records.append)
    check.sign(STRANGER, *OWN[:4])
    check.pen.write(OWN[4])
    qtbot.wait(100)
    assert check.screen.flow.phase is EnrolmentPhase.ONCE_MORE
    check.screen.signing.pad.discard()
    qtbot.waitUntil(lambda: bool(records))
    assert (records[0].verdict.outcome, check.shell.screens) == ("flag", [])


def test_the_pad_covers_the_middle_half_and_a_warning_does_not_move_it(open_check, qtbot):
    check = open_check(kiosk=True)
    pad = check.screen.signing.pad
    before = QRect(pad.mapTo(check.shell, QPoint()), pad.size())
    assert before.contains(QRect(320, 180, 640, 360))
    check.sign(LINE)
    qtbot.wait(10)
    assert QRect(pad.mapTo(check.shell, QPoint()), pad.size()) == before


def test_a_verdict_without_signatures_rejects_and_every_button_has_a_key(open_check, qtbot):
    check = open_check()
    check.sign(*[LINE] * 6)
    qtbot.wait(10)
    assert check.screen.verdict.headline.text() == "✕ Reject"
    assert not check.screen.forge_button.isEnabled()
    buttons = check.screen.findChildren(QAbstractButton)
    assert all(each.property("key") and each.accessibleName() for each in buttons)
