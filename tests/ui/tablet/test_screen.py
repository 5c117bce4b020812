import numpy as np
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from sigcap import SigcapError
from sigcap.capture.sheets import CROSSES
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.tablet import screen as tablet_screen
from tests.pens.offscreen import OffscreenPen
from tests.ui.driving import press

SIGNATURE = SyntheticSigner(17, duration=1.5).sign(1)[0]


@pytest.fixture
def screen(shell):
    made = tablet_screen.TabletScreen(shell)
    shell.push(made)
    return made


def results(screen):
    return " ".join(each.text() for each in screen.readings.findChildren(QLabel))


def test_three_takes_fill_in_the_results(screen, qtbot, monkeypatch):
    monkeypatch.setattr(tablet_screen.platforms, "smoothing_cure", lambda pen, _: f"unsmooth {pen}")
    pen = OffscreenPen(screen.pad)
    for step in (1, 2, 3):
        assert screen.instruction.text().startswith(f"Step {step} of 3")
        assert "Not measured yet" in results(screen)
        pen.sign(SIGNATURE)
    assert "Rate 200 Hz" in results(screen)
    assert "Not measured yet" not in results(screen)
    qtbot.waitUntil(lambda: "unsmooth Test pen" in results(screen))
    screen.restart()
    assert screen.instruction.text().startswith("Step 1")


def test_tapping_the_sheet_calibrates_the_pad(screen):
    pen, taps = OffscreenPen(screen.pad), np.array(CROSSES) * (5, 4) + 350
    screen.calibration.toggle_tapping()
    for x, y in taps[::-1]:
        pen.tap(x, y)
    assert "clockwise" in screen.message.text()
    for x, y in taps[[0, 0, 1, 2, 3]]:  # A bounce on the first cross is one tap.
        pen.tap(x, y)
    assert (screen.pad.calibration.mm_per_px_x, screen.pad.calibration.mm_per_px_y) == (0.2, 0.25)
    assert "0.2000 × 0.2500 mm" in screen.calibration.status.text()
    for _ in range(4):
        pen.sign(SIGNATURE, (100, 100, 250, 400))
    assert float(screen.message.text().split()[2]) == pytest.approx(250 * 0.2, abs=0.2)


def test_a_stated_size_calibrates_once_the_pen_is_known(screen):
    screen.calibration.width_mm.setText("160")
    screen.calibration.height_mm.setText("100")
    with pytest.raises(SigcapError, match="with the pen first"):
        screen.calibration.use_stated_size()
    OffscreenPen(screen.pad).move(50, 50)
    screen.calibration.use_stated_size()
    assert screen.pad.calibration.mm_per_px_x == 160 / screen.screen().geometry().width()


def test_the_sheets_are_saved_where_asked(screen, tmp_path, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    for key, name in (("F", "frames"), ("P", "calibration")):
        press(screen.shell, key)
        picker = QApplication.activeModalWidget()
        assert not OffscreenPen(picker).move(50, 50), "the pen must be able to work the dialog"
        picker.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / name))
        picker.accept()
    saved = {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()}
    assert saved == {"frames.pdf": b"%PDF", "calibration.pdf": b"%PDF"}


@pytest.mark.parametrize(("given", "name"), [("wmpointer", "Windows Ink pen"), ("", "Pen")])
def test_the_operator_names_a_pen_that_the_system_does_not(screen, given, name):
    pen = OffscreenPen(screen.pad, name=given)
    pen.move(50, 50)
    screen.calibration.width_mm.setText("160")
    screen.calibration.height_mm.setText("100")
    screen.calibration.use_stated_size()
    assert screen.pad.device.name == name
    assert screen.pad.calibration
    screen.model.setText(" Intuos S ")
    screen.model.editingFinished.emit()
    pen.move(50, 50)
    assert "Device Intuos S" in results(screen)


def test_a_pen_that_sends_nothing_is_reported_until_it_does(shell, qtbot, monkeypatch):
    monkeypatch.setattr(tablet_screen, "FIRST_TOUCH_S", 0)
    shell.push(screen := tablet_screen.TabletScreen(shell))
    qtbot.waitUntil(lambda: "Nothing has come from a pen" in screen.message.text())
    OffscreenPen(screen.pad).move(50, 50)
    qtbot.waitUntil(lambda: not screen.message.text())
