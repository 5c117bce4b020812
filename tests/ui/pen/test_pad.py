import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sigcap import SigcapError
from sigcap.capture.calibration import PenCalibration, save_calibration
from sigcap.capture.samples import Calibration, Source
from sigcap.capture.sheets import Sheet
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.widgets.basics import button, column, panel
from tests.pens.offscreen import OffscreenPen
from tests.pens.replay import pen_path

SIGNATURE = SyntheticSigner(17, duration=1.5).sign(1)[0]


class Bench:
    """An armed pad above a button, and all that either has reported."""

    def __init__(self, qtbot):
        self.takes, self.starts, self.clicks = [], [], []
        self.pad, self.button = Pad(), button("Press", lambda: self.clicks.append(1))
        self.window = panel(column(self.pad, self.button))
        qtbot.addWidget(self.window)
        self.window.setGeometry(40, 60, 700, 500)
        with qtbot.waitExposed(self.window):
            self.window.show()
        self.pad.take_started.connect(lambda: self.starts.append(1))
        self.pad.take_finished.connect(self.takes.append)
        self.pad.arm()
        self.pen = OffscreenPen(self.pad)

    def dark_pixels(self):
        image = self.pad.grab().toImage()
        rows = np.array(image.constBits()).reshape(image.height(), -1, 4)[:-30, :, :3]
        return int((rows.max(axis=2) < 110).sum())

    def drag_mouse(self):
        QTest.mousePress(self.pad, Qt.LeftButton, pos=QPoint(100, 100))
        for step in range(30):
            QTest.mouseMove(self.pad, QPoint(100 + 8 * step, 100 + step**2 // 8))
        QTest.mouseRelease(self.pad, Qt.LeftButton, pos=QPoint(340, 210))


@pytest.fixture
def bench(qtbot):
    made = Bench(qtbot)
    yield made
    made.pad.disarm()


def calibrate(screens=None, device="Test pen"):
    save_calibration(
        PenCalibration(
            Calibration(0.1, 0.125, "sheet", screens or screen_setup()), device, (400, 300)
        )
    )


def test_every_sample_is_kept_as_sent(bench):
    path = bench.pen.sign(SIGNATURE)
    (take,) = bench.takes
    samples = take.recording.samples[: len(path)]
    stored = np.column_stack([samples[name] for name in ("x", "y", "pressure", "x_tilt", "y_tilt")])
    np.testing.assert_allclose(stored, path[:, 1:], rtol=1e-6)
    assert take.signature.duration == SIGNATURE.duration
    assert bench.starts == [1]
    assert bench.pad.input_description == "Test pen · 200 Hz · not calibrated"


def test_a_take_ends_by_itself_or_on_request(bench, qtbot):
    bench.pen.write(SIGNATURE)
    assert bench.pad.writing
    bench.pad.finish()
    assert (len(bench.takes), bench.pad.writing) == (1, False)
    bench.pen.write(SIGNATURE)
    bench.pad.set_end_delay(0.1)
    qtbot.waitUntil(lambda: len(bench.takes) == 2)


def test_ink_stays_until_the_next_take_starts(bench):
    blank = bench.dark_pixels()
    bench.pen.write(SIGNATURE)
    inked = bench.dark_pixels()
    assert inked > blank + 500
    bench.pad.finish()
    bench.pen.tap(100, 100)
    assert (bench.dark_pixels() >= inked, bench.starts) == (True, [1])
    bench.pen.hover(100, 100, after=5)
    bench.pen.write(SIGNATURE, bench.pen.box(0.1))
    assert blank < bench.dark_pixels() < inked / 2
    bench.pad.clear()
    assert bench.dark_pixels() == blank


def test_ink_follows_pressure(bench):
    path, areas = pen_path(SIGNATURE, bench.pen.box()), []
    for pressure in (0.1, 1.0):
        path[:, 3] = pressure
        bench.pad.clear()
        bench.pen.play(path)
        areas.append(bench.dark_pixels())
    assert areas[1] > 2 * areas[0]


def test_the_pen_is_taken_everywhere_and_only_while_listening(bench):
    over = bench.button.mapToGlobal(QPointF(30, 10))
    bench.pen.sign(SIGNATURE, (over.x(), over.y() - 8, 200, 20))
    assert (len(bench.takes), bench.clicks) == (1, [])
    bench.pad.hold()
    bench.pen.sign(SIGNATURE)
    assert bench.pen.move(over.x(), over.y())
    bench.pad.disarm()
    assert not bench.pen.move(over.x(), over.y())
    bench.pad.arm()
    bench.pad.hide()
    assert not bench.pen.move(over.x(), over.y())
    assert len(bench.takes) == 1


def test_a_signature_begun_just_before_arming_is_whole(bench):
    path = pen_path(SIGNATURE, bench.pen.box())
    bench.pad.hold()
    bench.pen.play(path[:60])
    bench.pad.arm()
    bench.pen.play(path[60:])
    bench.pad.finish()
    assert bench.takes[0].signature.duration == pytest.approx(SIGNATURE.duration, abs=0.011)


def test_the_operators_mouse_works_and_a_palm_does_not(bench):
    window, over = bench.window.windowHandle(), bench.button.geometry().center()
    screen = QTest.createTouchDevice()

    def touch():
        QTest.touchEvent(window, screen).press(0, over).commit()
        QTest.touchEvent(window, screen).release(0, over).commit()
        QApplication.processEvents()

    touch()
    assert bench.clicks == []
    QTest.mouseClick(window, Qt.LeftButton, pos=over)
    assert bench.clicks == [1]
    bench.pad.disarm()
    touch()
    assert bench.clicks == [1, 1]


def test_barrel_buttons_the_eraser_and_the_mouse_spoil_no_take(bench):
    bench.pen.write(SIGNATURE)
    for number in (1, 2, 3):  # A barrel button can be mapped to any of them.
        bench.pen.button(number, True, 100, 100)
        bench.pen.hover(300, 200, after=0.1)
        bench.pen.button(number, False, 300, 200)
    OffscreenPen(bench.pad, eraser=True).write(SIGNATURE)
    bench.drag_mouse()
    bench.pad.finish()
    (take,) = bench.takes
    assert take.signature.duration == SIGNATURE.duration
    assert len(take.signature.strokes) == len(SIGNATURE.strokes)


def test_a_mouse_is_labelled_and_never_calibrated(bench):
    calibrate()
    bench.drag_mouse()
    bench.pad.finish()
    (take,) = bench.takes
    assert take.recording.device.source is Source.MOUSE
    assert (take.signature.pressure, take.signature.in_mm) == (None, False)
    assert bench.pad.input_description.startswith("Mouse")


def test_the_pen_cancels_a_mouse_take(bench):
    bench.drag_mouse()
    bench.pen.sign(SIGNATURE)
    assert [take.recording.device.source for take in bench.takes] == [Source.PEN]
    assert bench.takes[0].signature.duration == SIGNATURE.duration


def test_a_window_that_moves_changes_no_coordinate(bench):
    path = pen_path(SIGNATURE, bench.pen.box())
    bench.pen.play(path[:100])
    bench.window.setGeometry(0, 0, 780, 640)
    QApplication.processEvents()
    bench.pen.play(path[100:])
    bench.pad.finish()
    samples = bench.takes[0].recording.samples
    np.testing.assert_array_equal(samples["x"][samples["contact"]], path[path[:, 3] > 0, 1])


def test_the_stored_calibration_gives_millimetres_and_a_true_frame(bench):
    calibrate()
    bench.pad.set_frame_size((37.5, 17.5))
    path = bench.pen.sign(SIGNATURE)
    (take,) = bench.takes
    assert take.signature.in_mm
    assert np.ptp(take.signature.y) == pytest.approx(np.ptp(path[:, 2]) * 0.125, rel=0.01)
    frame = take.recording.frame
    assert (frame.width, frame.height) == pytest.approx((375, 140))
    assert frame.left + frame.width / 2 == bench.pad.mapToGlobal(QPointF(350, 0)).x()


@pytest.mark.parametrize("other", [{"screens": "before docking"}, {"device": "Another tablet"}])
def test_a_stale_calibration_is_not_applied(bench, other):
    calibrate(**other)
    bench.pen.sign(SIGNATURE)
    assert not bench.takes[0].signature.in_mm


def test_the_pad_follows_the_frame_signed_in_on_paper(bench):
    calibrate()
    bench.pad.set_sheet(Sheet(), 21)
    bench.pen.sign(SIGNATURE, (250, 250, 300, 100))  # The middle frame, one too far.
    frame = bench.takes[0].recording.frame
    assert bench.pad.frame_index == 22
    assert (frame.left, frame.top, frame.width, frame.height) == pytest.approx(
        (212.5, 230, 375, 140)
    )


def test_the_view_grows_with_the_pad_and_leaves_room_around_the_frame(bench):
    calibrate()
    bench.pad.arm()
    bench.pad.set_frame_size((37.5, 17.5))
    small, scales = bench.pad.pixels_per_mm, []
    bench.pad.scale_changed.connect(lambda: scales.append(bench.pad.pixels_per_mm))
    bench.window.resize(1200, 700)
    QApplication.processEvents()
    assert scales[-1] > 1.4 * small
    assert bench.pad.frame_rect.width() == pytest.approx(37.5 * scales[-1])
    assert bench.pad.width() > 80 * scales[-1]


def test_on_a_pen_display_the_ink_stays_under_the_pen(bench):
    screen = bench.pad.screen()
    mm_per_px = screen.physicalSize().width() / screen.size().width()
    calibration = Calibration(mm_per_px, mm_per_px, "sheet", screen_setup())
    save_calibration(PenCalibration(calibration, "Test pen", (400, 300)))
    bench.pad.arm()
    bench.pad.set_frame_size((37.5, 17.5))
    assert bench.pad.pixels_per_mm == pytest.approx(1 / mm_per_px)


def test_a_pad_that_is_not_inviting_looks_closed_but_records(bench):
    inviting = bench.pad.grab().toImage()
    bench.pad.set_inviting(False)
    assert bench.pad.grab().toImage() != inviting
    bench.pen.sign(SIGNATURE)
    assert len(bench.takes) == 1


def test_the_gesture_follows_the_take_that_it_ends(bench):
    seen = []
    bench.pad.gesture_made.connect(lambda: seen.append((len(bench.takes), bench.pad.writing)))
    bench.pad.set_gesture_enabled(True)
    bench.pen.write(SIGNATURE)
    bench.pen.hover(300, 300, after=0.6)
    bench.pen.tap(300, 300)
    bench.pen.hover(300, 300, after=0.2)
    for _ in range(60):
        bench.pen.seconds += 0.02
        bench.pen.down(300, 300, 0.5)
    assert seen == [(1, False)]
    assert bench.takes[0].signature.duration == SIGNATURE.duration


def test_an_underlay_shows(bench):
    before = bench.pad.grab().toImage()
    bench.pad.set_underlay(SIGNATURE)
    assert bench.pad.grab().toImage() != before


def test_a_second_screen_needs_a_second_monitor(bench):
    with pytest.raises(SigcapError, match="only one monitor"):
        SecondScreen(bench.pad).open()


@pytest.mark.parametrize("writes_on", [False, True])
def test_the_capture_announced_in_the_closing_pause_is_the_take_unless_the_pen_lands(
    bench, writes_on
):
    closing = []
    bench.pad.take_closing.connect(closing.append)
    path = bench.pen.write(SIGNATURE)
    while not closing:
        bench.pen.hover(*path[-1, 1:3], after=0.02)
    assert not bench.takes
    if writes_on:
        bench.pen.write(SIGNATURE)
    bench.pen.hover(*path[-1, 1:3], after=60)
    (take,) = bench.takes
    assert (take is closing[0]) is not writes_on
    assert (take.signature.duration > 2 * SIGNATURE.duration) is writes_on
