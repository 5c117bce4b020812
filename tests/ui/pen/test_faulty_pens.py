"""The pad with faulty pens, and with time in the test's hands."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sigcap.capture import glitches
from sigcap.engine.checks import check_capture
from sigcap.ui.pen import listener, pad
from tests.pens import faulty
from tests.pens.offscreen import OffscreenPen


class Bench:
    """An armed pad whose samples arrive, and whose timer fires, at the time in `seconds`."""

    def __init__(self, qtbot, monkeypatch):
        self.seconds, self.takes, self.problems, self.gestures = 0.0, [], [], []
        clock = SimpleNamespace(perf_counter_ns=lambda: round((100 + self.seconds) * 1e9))
        for module in (listener, pad):
            monkeypatch.setattr(module, "time", clock)
        self.pad = pad.Pad()
        qtbot.addWidget(self.pad)
        self.pad.setGeometry(0, 0, 800, 500)
        with qtbot.waitExposed(self.pad):
            self.pad.show()
        self.pad.take_finished.connect(self.takes.append)
        self.pad.pen_problem_changed.connect(self.problems.append)
        self.pad.gesture_made.connect(lambda: self.gestures.append(len(self.takes)))
        self.pad.arm()
        self.pen = OffscreenPen(self.pad)

    def play(self, rows, each=lambda: None):
        start, tip = self.seconds + 0.2, 0
        for index, (t, stamp, x, y, pressure, now) in enumerate(rows.tolist()):
            self.seconds, self.pen.seconds = start + t, stamp and start + stamp
            send = self.pen.move if now == tip else partial(self.pen.button, 1, bool(now))
            assert send(x, y, pressure)
            tip = now
            each()
            if index % 8 == 0:
                self.pad._poll()

    def wait(self, seconds, each=lambda: None):
        for _ in range(round(seconds * 25)):
            self.seconds += 0.04
            each()
            self.pad._poll()

    def take(self, rows):
        self.takes.clear()
        self.play(rows)
        self.wait(2.2)
        (take,) = self.takes
        return take

    def lay_down(self, name):
        """Put another pen on the tablet. Gives a function that sends its next report."""
        pen = OffscreenPen(self.pad, name)

        def report(send=pen.move):
            pen.seconds = 41_675 + self.seconds
            send(600, 100, 0.1)

        report(pen.down)
        return report


@pytest.fixture
def bench(qtbot, monkeypatch):
    made = Bench(qtbot, monkeypatch)
    yield made
    made.pad.disarm()


def assert_is_true_take(take, findings=()):
    signature = take.signature
    assert (len(signature.strokes), signature.duration) == (3, pytest.approx(2, abs=0.021))
    assert signature.speed.max() < 1400  # The true take reaches 1,169.
    assert [finding.code for finding in check_capture(take)] == list(findings)


@pytest.mark.parametrize(
    ("fault", "repair", "findings"),
    [
        (faulty.control, None, ()),
        (faulty.stale_pressure, None, ()),
        (faulty.hover_noise, None, ()),
        (partial(faulty.hover_noise, level=0.5), None, ()),
        (partial(faulty.hover_noise, level=0.2, steady=False), None, ()),
        (faulty.release_has_pressure, None, ()),
        (faulty.release_missed, None, ()),
        (faulty.no_tip_button, None, ()),
        (faulty.press_before_pressure, None, ()),
        (faulty.zero_stamps, glitches.WILD_STAMPS, ()),
        (faulty.zero_stamp_moved, glitches.WILD_STAMPS, ()),
        (faulty.zero_stamp_at_lift, glitches.WILD_STAMPS, ()),
        (faulty.stamps_restart, glitches.WILD_STAMPS, ()),
        (faulty.polled, None, ()),
        (faulty.corner_on_leaving, glitches.WILD_POSITIONS, ()),
        (faulty.no_hover, None, ()),
        (faulty.press_at_last_lift, glitches.WILD_POSITIONS, ()),
        (faulty.stuck_at_start, glitches.STUCK_POSITIONS, ["position_stuck"]),
        (partial(faulty.stuck_at_start, samples=6), glitches.STUCK_POSITIONS, ["position_stuck"]),
        (faulty.gap_after_down, None, ["samples_lost"]),
        (faulty.dropouts, glitches.FLICKERS, ["contact_flickers"]),
        (partial(faulty.dropouts, samples=1), glitches.FLICKERS, ["contact_flickers"]),
        (faulty.clipped, None, ["pressure_clipped"]),
        (faulty.light, None, ["pressure_light"]),
        (faulty.constant, None, ["pressure_constant"]),
        (faulty.levels_1024, None, ()),
        (faulty.pressure_every_second, None, ()),
    ],
)
def test_a_faulty_pen_gives_the_true_take(bench, fault, repair, findings):
    rows = fault(faulty.clean())
    take = bench.take(rows)
    assert_is_true_take(take, findings)
    mended = {glitches.WILD_STAMPS, glitches.WILD_POSITIONS, glitches.STUCK_POSITIONS}
    assert set(take.timing.repairs) & {*mended, glitches.FLICKERS} == {repair} - {None}
    assert np.isin(take.recording.samples["x"], rows["x"]).all()  # As delivered.


def test_a_dot_of_one_sample_is_kept(bench):
    assert len(bench.take(faulty.one_sample_dot(faulty.clean())).signature.strokes) == 4


def test_flickers_that_cannot_be_mended_are_noted(bench):
    take = bench.take(faulty.dropouts(faulty.constant(faulty.clean())))
    assert [each.code for each in check_capture(take)] == ["contact_flickers", "pressure_constant"]


@pytest.mark.parametrize("hover", [faulty.control, faulty.no_hover])
@pytest.mark.parametrize(
    ("column", "error"),
    [("stamp", -3600), ("stamp", -0.4), ("stamp", 0.9), ("stamp", 9), ("stamp", 1e6), ("x", -150)],
)
def test_one_wild_value_does_no_harm_wherever_it_is(bench, hover, column, error):
    bench.pad.set_pause_judge(lambda so_far, answer: answer(0.7))
    for t in (0, 0.005, 0.3, 0.6, 0.7, 0.8, 2, 2.005):
        rows = hover(faulty.clean()[:450])
        rows[column][np.abs(rows["t"] - t).argmin()] += error
        assert_is_true_take(bench.take(rows))


def test_a_barrel_button_may_replace_the_tips(bench):
    def send(pressure):
        bench.pen.seconds += 0.005
        bench.pen.move(100, 100, pressure)

    contacts = []
    bench.pad.sampled.connect(lambda sample: contacts.append(sample.contact))
    send(0.02)
    bench.pen.button(3, True, 100, 100, 0.02)
    for pressure in (0.3, 0.02):
        send(pressure)
    assert contacts == [False, False, True, False]


def test_a_mouse_press_just_before_the_pens_is_ignored(bench):
    def press_mouse():
        if bench.seconds == pytest.approx(0.195):
            QTest.mousePress(bench.pad, Qt.LeftButton, pos=QPoint(150, 320))

    bench.play(faulty.clean(), press_mouse)
    assert [take.signature.duration for take in bench.takes] == [2]
    QTest.mouseRelease(bench.pad, Qt.LeftButton)


@pytest.mark.parametrize("lying_s", [0, 8, 20])
@pytest.mark.parametrize("keeps_reporting", [True, False])
def test_a_pen_lying_on_the_tablet_does_not_block_another(bench, lying_s, keeps_reporting):
    report = bench.lay_down("Spare pen")
    each = report if keeps_reporting else lambda: None
    bench.wait(lying_s, each)
    assert bool(bench.problems) == bool(lying_s)
    bench.play(faulty.clean(), each)
    (take,) = bench.takes
    assert_is_true_take(take)
    assert "lying" in bench.problems[-1]
    OffscreenPen(bench.pad, "Spare pen").leave()
    bench.wait(0.1)
    assert bench.problems[-1] == ""


def test_a_pen_put_down_after_signing_gives_way_and_both_takes_are_whole(bench):
    bench.play(faulty.clean()[:450])
    report = bench.lay_down("Test pen")
    bench.wait(1, report)
    bench.pen = OffscreenPen(bench.pad, "Second pen")
    bench.play(faulty.clean(), report)
    assert [take.recording.device.name for take in bench.takes] == ["Test pen", "Second pen"]
    for take in bench.takes:
        assert_is_true_take(take)


def test_a_second_pen_that_writes_during_a_take_is_reported(bench):
    other = OffscreenPen(bench.pad, "Second pen")

    def scribble():
        other.seconds = 41_675 + bench.seconds
        if 0.4 < bench.seconds < 0.7:
            other.down(1000 * bench.seconds, 50, 0.5)

    bench.play(faulty.clean(), scribble)
    (take,) = bench.takes
    assert_is_true_take(take)
    assert "not recorded" in bench.problems[-1]


def test_the_wait_drains_without_the_ink_being_drawn_again(bench):
    def bar_length():
        image = bench.pad.grab().toImage()
        y, colour = round(bench.pad.frame_rect.bottom()), bench.pad.palette().highlight().color()
        return sum(image.pixelColor(x, y) == colour for x in range(image.width()))

    bench.play(faulty.clean()[:430])
    picture, lengths = bench.pad._picture, []
    for seconds in (0, 0.4, 0.8):
        bench.wait(seconds)
        lengths.append(bar_length())
    assert lengths[1] > 1.5 * lengths[2] > lengths[0] == 0
    assert bench.pad._picture is picture
    bench.wait(1)
    assert (len(bench.takes), bar_length()) == (1, 0)


@pytest.mark.parametrize("enabled", [True, False])
def test_the_gesture_can_be_made_with_a_mouse(bench, enabled):
    bench.pad.set_gesture_enabled(enabled)
    for kind, buttons, seconds in (
        (QEvent.MouseButtonPress, Qt.LeftButton, 0.08),
        (QEvent.MouseButtonRelease, Qt.NoButton, 0.12),
        (QEvent.MouseButtonDblClick, Qt.LeftButton, 1.2),
        (QEvent.MouseButtonRelease, Qt.NoButton, 3),
    ):
        place = QPointF(300, 200)
        event = QMouseEvent(kind, place, place, Qt.LeftButton, buttons, Qt.NoModifier)
        event.setTimestamp(round(1000 * (5 + bench.seconds)))
        QApplication.sendEvent(bench.pad, event)
        bench.wait(seconds)
    assert (bench.gestures, bench.takes) == ([0] * enabled, [])
