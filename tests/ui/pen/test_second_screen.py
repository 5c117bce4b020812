"""Qt's offscreen platform can have two monitors, but only from the start: hence a child process."""

import json
import os

from PySide6.QtWidgets import QApplication

from sigcap.synthetic import SyntheticSigner
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.widgets.basics import column, panel
from tests.pens.offscreen import OffscreenPen
from tests.pens.pad_process import report, running


def test_the_pad_moves_to_the_other_monitor_and_back(tmp_path):
    monitors = [
        {"name": name, "x": x, "y": 0, "width": 1280, "height": 720}
        for name, x in (("console", 0), ("signer", 1280))
    ]
    (tmp_path / "monitors.json").write_text(json.dumps({"screens": monitors}))
    platform = {"QT_QPA_PLATFORM": f"offscreen:configfile={tmp_path / 'monitors.json'}"}
    with running("tests.ui.pen.test_second_screen", os.environ | platform) as read:
        (away, away_take), (back, back_take) = read(), read()
    assert (away, back) == ("signer", "console")
    for take, left in ((away_take, 1280), (back_take, 0)):
        frame, x = take.recording.frame, take.recording.samples["x"]
        assert left < frame.left < x.min() < x.max() < frame.left + frame.width < left + 1280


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
    sign_on_each_monitor()
