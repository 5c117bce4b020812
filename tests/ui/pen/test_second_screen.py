"""Qt's offscreen platform can have two monitors, but only from the start: hence a child process."""

import os
import sys

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QComboBox

from sigcap import Signature
from sigcap.flows.tablet import Calibrator
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.tablet.calibrating import CalibrationCard
from sigcap.ui.widgets.basics import column, panel
from tests.pens.offscreen import OffscreenPen
from tests.pens.pad_process import report, running
from tests.systems import offscreen

CHILD = "tests.ui.pen.test_second_screen"


def test_the_pad_moves_to_the_other_monitor_and_back():
    with running(CHILD, os.environ | {"QT_QPA_PLATFORM": offscreen("two-screens.json")}) as read:
        (away, away_take), (back, back_take) = read(), read()
    assert (away, back) == ("signer", "console")
    for take, left in ((away_take, 1280), (back_take, 0)):
        frame, x = take.recording.frame, take.recording.samples["x"]
        assert left < frame.left < x.min() < x.max() < frame.left + frame.width < left + 1280


@pytest.mark.parametrize("scales", [(1.5, 1.5), (1.5, 1), (1, 2)], ids=str)
def test_millimetres_are_true_on_monitors_of_any_scale(scales):
    monitors = {
        "QT_QPA_PLATFORM": offscreen("two-large-screens.json"),
        "QT_SCREEN_SCALE_FACTORS": "console={};signer={}".format(*scales),
    }
    with running(CHILD, os.environ | monitors, "stated size") as read:
        for expected in ("signer", "console"):
            monitor, take = read()
            assert monitor == expected
            frame, x = take.recording.frame, take.recording.samples["x"]
            assert frame.left < x.min() < x.max() < frame.left + frame.width
            signature = take.signature
            assert (np.ptp(signature.x), np.ptp(signature.y)) == pytest.approx((30, 10), abs=0.1)


def draw_on_a_tablet_that_covers_both():
    """A line of 300 x 100 physical pixels on each monitor, at ten pixels to a millimetre."""
    app = QApplication([])
    pad = Pad()
    window, second = panel(column(pad)), SecondScreen(pad)
    card = CalibrationCard(Calibrator(), pad, print)
    window.resize(600, 400)
    window.show()
    pad.take_finished.connect(lambda take: report((pad.screen().name(), take)))
    pad.arm()
    report("ready")
    pen = OffscreenPen(pad)
    pen.move(50, 50)
    card.findChild(QComboBox).setCurrentIndex(1)
    card.width_mm.setText("384")
    card.height_mm.setText("108")
    card.use_stated_size()
    t = np.linspace(0, 1, 101)
    line = Signature.from_points(t, 3 * t, t)
    for move in (second.open, second.close):
        move()
        app.processEvents()
        scale = pad.devicePixelRatio()
        pen.sign(line, (*pen.box()[:2], 300 / scale, 100 / scale))
        pen.seconds += 1


def sign_on_each_monitor():
    app = QApplication([])
    pad = Pad()
    window, second = panel(column(pad)), SecondScreen(pad)
    window.show()
    pad.take_finished.connect(lambda take: report((pad.screen().name(), take)))
    pad.arm()
    report("ready")
    pen = OffscreenPen(pad)
    for move in (second.open, second.close):
        move()
        app.processEvents()
        pen.sign(SyntheticSigner(2).sign(1)[0])
        pen.seconds += 1


if __name__ == "__main__":
    draw_on_a_tablet_that_covers_both() if sys.argv[1:] else sign_on_each_monitor()
