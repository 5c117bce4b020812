import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from sigcap.capture import calibration
from sigcap.capture.calibration import CARD, SHEET, from_taps, stored_calibrations
from sigcap.capture.samples import CalibrationCheck
from sigcap.capture.sheets import CROSSES
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.start import StartScreen
from sigcap.ui.study.consent import ConsentScreen
from sigcap.ui.tablet.daily_check import DailyCheckScreen
from sigcap.ui.visit.screen import VisitScreen
from tests.pens.offscreen import OffscreenPen
from tests.study.collecting import ALL, new_study, short
from tests.ui.driving import press

MONDAY, TUESDAY, WEDNESDAY = "2026-06-01", "2026-06-02", "2026-06-03"


def corners(gauge, px_per_mm=(5, 5)):
    return np.sign(CROSSES) * gauge.size_mm / 2 * px_per_mm + 350


@pytest.fixture
def set_day(monkeypatch):
    return lambda day: monkeypatch.setattr(calibration, "_today", lambda: day)


@pytest.fixture
def home(shell, tmp_path, set_day):
    """A study's screen on Tuesday, with a calibration from Monday."""
    set_day(MONDAY)
    calibration.save_calibration(from_taps(corners(SHEET), "Test pen", screen_setup()))
    set_day(TUESDAY)
    shell.push(StartScreen(shell))
    return navigation.show_study(shell, new_study(tmp_path, protocol=short(sets=["genuine"])))


def start_visit(home):
    home.visits.start_visit(home.flow.study.signers.enrol(ALL).code)
    return home.shell.screens[-1]


def tap(screen, places, name="Test pen"):
    pen = OffscreenPen(screen.pad, name)
    for place in places:
        pen.tap(*place)


def stored_take(shell):
    """Sign in the visit that is open, and read the take back from the study."""
    screen = shell.screens[-1]
    OffscreenPen(screen.pad).sign(SyntheticSigner(17, duration=1.5).sign(1)[0])
    return screen.visit.study.takes.capture(screen.visit.takes[-1].id)


def test_a_passed_check_is_stored_with_the_takes_and_lasts_the_day(shell, home, set_day):
    screen = start_visit(home)
    press(shell, "G", "Return")
    assert "bank card" in screen.instruction.text()
    tap(screen, corners(CARD, (5.05, 5)))
    assert "86.5 × 54.0 mm" in screen.message.text()
    press(shell, "Return")
    scale = stored_take(shell).recording.calibration
    assert scale.check == CalibrationCheck(TUESDAY, "passed", (85.6, 54), (86.5, 54))
    assert (scale.confirmed, scale.mm_per_px_x) == (TUESDAY, 0.2)
    shell.pop()
    assert isinstance(start_visit(home), VisitScreen)
    shell.pop()
    set_day(WEDNESDAY)
    assert isinstance(start_visit(home), DailyCheckScreen)


def test_after_a_failed_check_no_take_gets_wrong_millimetres(shell, home):
    screen = start_visit(home)
    tap(screen, corners(SHEET, (5, 5.55)))
    assert f"takes made since {MONDAY} may have wrong millimetres" in screen.message.text()
    press(shell, "Return")
    assert shell.screens[-1] is screen
    press(shell, "S")
    assert not stored_take(shell).signature.in_mm
    assert "failed its check" in shell.screens[-1].visit.calibration_problem


def test_calibrating_again_ends_the_check_and_keeps_the_failure_on_record(shell, home):
    tap(start_visit(home), corners(SHEET, (4, 5)))
    press(shell, "K", "T")
    tap(shell.screens[-1], corners(SHEET, (4, 5)))
    press(shell, "Esc", "Return")
    assert stored_take(shell).recording.calibration.mm_per_px_x == 0.25
    assert [each.calibration.check for each in stored_calibrations()] == [
        None,
        CalibrationCheck(TUESDAY, "failed", (100, 60), (80, 60)),
    ]


def test_tapping_again_clears_a_failure_from_the_wrong_gauge(shell, home):
    screen = start_visit(home)
    tap(screen, corners(CARD))
    tap(screen, corners(SHEET))
    press(shell, "Return")
    assert stored_take(shell).recording.calibration.confirmed == TUESDAY


def test_going_back_asks_again_and_skipping_is_recorded(shell, home):
    press(shell, "F2", "Esc", "F2", "S")
    assert isinstance(shell.screens[-1], ConsentScreen)
    shell.pop()
    start_visit(home)
    scale = stored_take(shell).recording.calibration
    assert (scale.confirmed, scale.check) == (MONDAY, CalibrationCheck(TUESDAY, "skipped"))


def test_slips_are_explained_and_change_nothing(home):
    screen, before = start_visit(home), stored_calibrations()
    QTest.mouseClick(screen.pad, Qt.LeftButton, pos=QPoint(50, 50))
    assert "a mouse" in screen.message.text()
    tap(screen, corners(SHEET)[::-1])
    assert "clockwise" in screen.message.text()
    tap(screen, corners(SHEET), "Another pen")
    assert "another tablet" in screen.message.text()
    assert "cross 1" in screen.instruction.text()
    assert stored_calibrations() == before
