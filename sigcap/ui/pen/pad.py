"""The widget that people sign on.

A pen event takes this path: `PenListener` makes a `Sample` of it, and `Pad._receive` adds that to
the `Recorder` and draws its ink. When the recorder returns a finished take, `Pad._emit_take`
derives its signature and emits `take_finished`. As a rule that capture was made already, in the
pause that ended the take, and announced with `take_closing`.
"""

import math
import time
from collections.abc import Callable
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigcap.capture.calibration import PenCalibration, stored_calibration
from sigcap.capture.derive import derive
from sigcap.capture.glitches import mend
from sigcap.capture.pen_choice import PenChoice
from sigcap.capture.recorder import PauseJudge, Recorder
from sigcap.capture.samples import (
    Calibration,
    Capture,
    Device,
    Recording,
    Sample,
    Samples,
    Source,
)
from sigcap.capture.sheets import Sheet, Size
from sigcap.phrases import joined, phrase
from sigcap.signature import Signature
from sigcap.ui.pen.guide import Guide, PadView, caption_strip, to_paper
from sigcap.ui.pen.ink import HoverCursor, InkLayer
from sigcap.ui.pen.listener import PenListener, mouse_sample
from sigcap.ui.pen.progress import GestureRing, WaitBar
from sigcap.ui.pen.screens import screen_setup

_POLL_MS = 40
_REDRAW_DELAY_MS = 200
_TAP_MM, _TAP_PX = 1.5, 14.0  # The largest stroke that is a dot, with and without a calibration.
_CURSOR_TIMEOUT_NS = 10**9
_REDRAW_EVENTS = {QEvent.Type.Resize, QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange}

_NO_PEN = phrase(
    "Nothing has come from a pen yet. If it has touched the tablet, check the cable, the driver, "
    "and that the tablet is mapped to the pad's monitor."
)
_PEN_LYING = phrase("A pen is resting on the tablet: take it off, unless the signer is holding it.")
_OTHER_PEN_LYING = phrase("A second pen is lying on the tablet: take it off.")
_OTHER_PEN_IGNORED = phrase(
    "A second pen wrote during the take and was not recorded: use one pen only."
)


class _PadMode(Enum):
    OFF = auto()  # The pen operates the controls.
    HELD = auto()  # The pen operates no control, and makes no take.
    ARMED = auto()  # The pen makes takes.


class Pad(QWidget):
    """Shows the ink, and emits a `Capture` for each take.

    While armed it records the pen anywhere in the app's windows, but a mouse only inside itself.
    Samples are in desktop pixels, so moving the window does not change their place on the tablet.
    """

    take_started = Signal()
    take_closing = Signal(Capture)  # What `take_finished` will soon give, unless the pen lands.
    take_finished = Signal(Capture)
    input_changed = Signal(str)  # The new `input_description`.
    sampled = Signal(object)  # Every Sample, whether the pad is armed or held.
    gesture_made = Signal()  # Tap, then press and hold. Any take before it has been emitted.
    pen_problem_changed = Signal(object)  # A phrase, or "". Qt would make it a plain str.
    scale_changed = Signal()  # `pixels_per_mm` has changed.

    def __init__(self) -> None:
        super().__init__()
        self.device: Device | None = None
        self.writing = False  # Whether a take is under way.
        self._rate_hz = 0.0
        self._mode = _PadMode.OFF
        self._pen_calibration: PenCalibration | None = None
        self._guide, self._prompt = Guide(), ""
        self._recorder = Recorder(_TAP_PX)
        self._recorder.on_closing = self._foresee_take
        self._closing: Capture | None = None
        self._choice = PenChoice(self._recorder)
        self._pen_problem = ""
        self._pen_due_ns = math.inf
        self._announced_scale: float | None = None
        self._wait_bar, self._ring = WaitBar(self), GestureRing(self)
        self._listener = PenListener(self, self._receive, self._pen_left)
        self._last_take: Recording | None = None
        self._last_sample: Sample | None = None
        self._cursor = HoverCursor(self)
        self._picture: tuple[PadView, InkLayer] | None = None  # None when out of date.
        self._redraw_timer = QTimer(self, interval=_REDRAW_DELAY_MS, singleShot=True)
        self._redraw_timer.timeout.connect(self._redraw)
        self._poll_timer = QTimer(self, interval=_POLL_MS)
        self._poll_timer.timeout.connect(self._poll)
        self.setAccessibleName("Signing pad")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 150)
        self.setMouseTracking(True)

    @property
    def calibration(self) -> Calibration | None:
        return self._pen_calibration.calibration if self._pen_calibration else None

    @property
    def pen_name(self) -> str | None:
        """None until a pen has been seen, and while the mouse is in use."""
        return self.device.name if self.device and self.device.source is Source.PEN else None

    @property
    def frame_index(self) -> int:
        """The current frame of the paper sheet: the one asked for, or the one actually used."""
        return self._guide.index

    @property
    def input_description(self) -> str:
        """The device, its rate and whether it is calibrated, as a line for the operator."""
        if self.device is None:
            return ""
        if self.device.source is Source.MOUSE:
            return phrase("Mouse: no pressure, no true size")
        rate = f"{self._rate_hz:.0f} Hz" if self._rate_hz else ""
        parts = (
            self.device.name or phrase("Pen"),
            rate,
            "" if self._pen_calibration else phrase("not calibrated"),
        )
        return joined(*parts, separator=" · ")

    @property
    def pixels_per_mm(self) -> float | None:
        """The scale at which the signer's ink is drawn, where that is known."""
        scale = self._view().px_per_mm
        return scale[0] if scale else None

    @property
    def frame_rect(self) -> QRectF:
        """The frame, in the pad's own pixels."""
        return self._view().frame

    def set_pause_judge(self, judge: PauseJudge | None) -> None:
        """Have `judge` say, at each lift, how long the pen may stay up."""

        def ask(samples: Samples, answer: Callable[[float], None]) -> None:
            if judge and self.device and self._mode is _PadMode.ARMED:
                judge(derive(Recording(samples, self.device, self.calibration)).signature, answer)

        self._recorder.on_pause = ask if judge else None

    def set_gesture_enabled(self, enabled: bool) -> None:
        """Look for the gesture, whether the pad is armed or held."""
        self._recorder.on_gesture = self._gesture_made if enabled else None

    def expect_pen(self, within_s: float) -> None:
        """Make it a pen problem if nothing at all has written or hovered by then."""
        self._pen_due_ns = time.perf_counter_ns() + within_s * 1e9

    def set_inviting(self, inviting: bool) -> None:
        """While not inviting, the pad looks closed but still makes takes."""
        self._set_guide(inviting=inviting)

    def arm(self) -> None:
        """Record one take after another. A take begun just before, while held, is kept whole."""
        if self._mode is _PadMode.HELD and not self._recorder.is_busy(time.perf_counter_ns()):
            self._recorder.discard()
        self._start_listening(_PadMode.ARMED)

    def hold(self) -> None:
        """Make no takes, but keep the pen from operating the controls."""
        self._start_listening(_PadMode.HELD)
        self.writing = False

    def disarm(self) -> None:
        """Let the pen operate the controls again, and drop any unfinished take."""
        self._mode = _PadMode.OFF
        self._listener.stop()
        self._poll_timer.stop()
        self.discard()
        self._recorder.lift()
        self._cursor.move(None)
        self._choice.forget_pens()
        self._show_progress(time.perf_counter_ns())

    def finish(self) -> None:
        """End the take now, if there is one."""
        self._emit_take(self._recorder.finish())

    def discard(self) -> None:
        """Drop the unfinished take."""
        self._recorder.discard()
        self.writing = False
        self._redraw()

    def clear(self) -> None:
        """Drop the unfinished take, and erase the last take's ink too."""
        self._last_take = self._closing = None
        self.discard()

    def show_take(self, capture: Capture) -> None:
        """Show this take's ink in place of the last take's."""
        self._last_take = capture.recording
        self._redraw()

    def read_model(self) -> None:
        """From now on, call a nameless pen by the tablet's model as the settings have it."""
        self._listener.read_model()

    def set_end_delay(self, seconds: float) -> None:
        """Set how long the pen must stay up for a take to end."""
        self._recorder.end_delay = seconds

    def set_prompt(self, text: str) -> None:
        self._prompt = text
        self.update(caption_strip(self))

    def set_underlay(self, target: Signature | None) -> None:
        """Show a signature under the ink, to be traced."""
        self._set_guide(underlay=target)

    def set_frame_size(self, size_mm: Size | None) -> None:
        """Set the frame's size, or on an uncalibrated tablet its shape. None fills the pad."""
        self._set_guide(frame_mm=size_mm)

    def set_sheet(self, sheet: Sheet | None, index: int = 0) -> None:
        """Show the frames of a paper sheet that lies on the tablet, with frame `index` next."""
        self._set_guide(sheet=sheet, index=index)

    def event(self, event: QEvent) -> bool:
        if event.type() in _REDRAW_EVENTS:
            self._redraw()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        if self._mode is not _PadMode.OFF:
            self._listener.start()  # The pad may have moved to another window.
            self._start_listening(self._mode)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        device, sample = mouse_sample(event, self.screen())
        if self._mode is not _PadMode.OFF and (sample.contact or device == self.device):
            self._receive(device, sample)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._view_and_ink()[1].picture)
            if event.rect().intersects(caption_strip(self)):
                self._guide.draw_caption(painter, self, self._prompt, self.input_description)
            self._wait_bar.draw(painter)
            self._ring.draw(painter)
            self._cursor.draw(painter)

    def _start_listening(self, mode: _PadMode) -> None:
        if self._mode is _PadMode.OFF:
            self._listener.start()
            self._poll_timer.start()
        self._mode = mode
        if any(window.isExposed() for window in QGuiApplication.topLevelWindows()):
            self._refresh_calibration()
        else:  # The app is launching. Reading calibrations imports pydantic, so paint first.
            QTimer.singleShot(_POLL_MS, self, self._refresh_calibration)

    def _set_guide(self, **changes: object) -> None:
        if any(getattr(self._guide, name) != value for name, value in changes.items()):
            vars(self._guide).update(changes)
            if not self._redraw_timer.isActive():  # Just after a take, its findings come first.
                self._redraw()

    def _receive(self, device: Device, sample: Sample) -> None:
        """Pass on a sample from a pen or the mouse, if that is the device being recorded."""
        samples = self._choice.route(device, sample)
        if samples and device != self.device:
            self._change_device(device)
        for each in samples:
            self._record(device, each)

    def _record(self, device: Device, sample: Sample) -> None:
        """Record one sample, and draw its ink."""
        previous, self._last_sample = self._last_sample or sample, sample
        self._emit_take(self._recorder.add(sample))
        if self._mode is _PadMode.ARMED:
            if self._recorder.started and not self.writing:
                self._begin_take()
            elif self._recorder.has_ink and (sample.contact or self.writing):
                self.update(self._view_and_ink()[1].add(previous, sample))
        if device.source is Source.PEN:
            self._cursor.move(self._view_and_ink()[0].to_pad.map(QPointF(sample.x, sample.y)))
        self.sampled.emit(sample)

    def _change_device(self, device: Device) -> None:
        """Another pen's take is kept, but a pen that touches down cancels a mouse's."""
        if self.pen_name is not None:
            self._emit_take(self._recorder.abandon())
        self._recorder.change_pen()
        self.writing = False
        self.device, self._rate_hz, self._last_sample = device, 0.0, None
        self._refresh_calibration()
        self._redraw()
        self._announce_input()

    def _refresh_calibration(self) -> None:
        is_mouse = self.device is not None and self.device.source is Source.MOUSE
        name = self.device.name if self.device else None
        stored = None if is_mouse else stored_calibration(screen_setup(), name)
        self._recorder.tap_size = _TAP_MM / stored.calibration.mm_per_px_x if stored else _TAP_PX
        if stored != self._pen_calibration:
            self._pen_calibration = stored
            self._redraw()
            self._announce_input()

    def _announce_input(self) -> None:
        self.update(caption_strip(self))
        self.input_changed.emit(self.input_description)

    def _begin_take(self) -> None:
        self.writing, self._choice.pen_was_ignored = True, False
        self._refresh_calibration()
        self._redraw()
        self.take_started.emit()

    def _poll(self) -> None:
        """Do what no event announces: end a take, hide the cursor, notice a moved window."""
        now, had_ink = time.perf_counter_ns(), self._recorder.has_ink
        self._emit_take(self._recorder.poll(now))
        if had_ink and not self._recorder.has_ink:  # A take has ended, or a stray tap expired.
            self._redraw_timer.start()
        self._show_progress(now)
        if self._last_sample and now - self._last_sample.arrival_ns > _CURSOR_TIMEOUT_NS:
            self._cursor.move(None)
        if self._picture and self._picture[0] != self._view():  # The window has moved.
            self._redraw()

    def _show_progress(self, now_ns: int) -> None:
        """Bring the wait's bar, the gesture's ring and the pen's problem up to date."""
        view, last = self._view(), self._last_sample
        self._wait_bar.show(self._recorder.wait_left(now_ns) if self.writing else None, view.frame)
        place = view.to_pad.map(QPointF(last.x, last.y)) if last else QPointF()
        self._ring.show(self._recorder.gesture_progress(now_ns), place)
        if (problem := self._find_pen_problem(now_ns)) != self._pen_problem:
            self._pen_problem = problem
            self.pen_problem_changed.emit(problem)

    def _find_pen_problem(self, now_ns: int) -> str:
        if self.device is None and now_ns > self._pen_due_ns:
            return _NO_PEN
        if self._choice.pen_was_ignored:
            return _OTHER_PEN_IGNORED
        if self._choice.other_pen_touches:
            return _OTHER_PEN_LYING
        is_lying = self.pen_name is not None and self._recorder.pen_is_lying(now_ns)
        return _PEN_LYING if is_lying else ""

    def _gesture_made(self) -> None:
        self.writing = False  # A hold that drifts can look like the start of a take.
        self._redraw()
        self.gesture_made.emit()

    def _emit_take(self, samples: Samples | None) -> None:
        """Derive the signature of a finished take, if there is one, and emit its capture."""
        if samples is None or self._mode is not _PadMode.ARMED:
            return
        if not self.writing:  # The whole take was written just before the pad was armed.
            self.take_started.emit()
        self.writing = False
        if sheet := self._sheet_in_use():
            ink = samples[samples["contact"]]
            middle = QPointF(np.median(ink["x"]), np.median(ink["y"]))
            on_paper = to_paper(self, sheet, self._pen_calibration).map(middle)
            self._guide.index = sheet.frame_at((on_paper.x(), on_paper.y()), self._guide.index)
        capture = self._capture(samples)
        self._last_take, self._closing = capture.recording, None
        self._redraw_timer.start()  # Erases stray taps and hover.
        if abs(capture.timing.rate_hz - self._rate_hz) > 0.05 * self._rate_hz:
            self._rate_hz = capture.timing.rate_hz
            self._announce_input()
        self.take_finished.emit(capture)

    def _foresee_take(self, samples: Samples) -> None:
        if self._mode is _PadMode.ARMED:
            self._closing = self._capture(samples)
            self.take_closing.emit(self._closing)

    def _capture(self, samples: Samples) -> Capture:
        assert self.device is not None
        is_unplaced = self._sheet_in_use() and not self._pen_calibration
        setup = self.device, self.calibration, None if is_unplaced else self._view().desktop_frame
        closing = self._closing
        if closing and closing.recording.samples is samples and _setup(closing.recording) == setup:
            return closing
        return derive(Recording(samples, *setup))

    def _pen_left(self, device: Device) -> None:
        self._choice.pen_left(device)
        if device == self.device:
            self._recorder.lift()
            self._cursor.move(None)

    def _sheet_in_use(self) -> Sheet | None:
        return None if self.device and self.device.source is Source.MOUSE else self._guide.sheet

    def _view(self) -> PadView:
        if sheet := self._sheet_in_use():
            return self._guide.paper_view(self, sheet, self._pen_calibration)
        return self._guide.screen_view(self, self._pen_calibration)

    def _redraw(self) -> None:
        self._picture = None
        self.update()
        if (scale := self.pixels_per_mm) != self._announced_scale:
            self._announced_scale = scale
            self.scale_changed.emit()

    def _view_and_ink(self) -> tuple[PadView, InkLayer]:
        """The cached picture, drawn anew if it is out of date."""
        if self._picture is None:
            view = self._view()
            ink = InkLayer(
                self,
                view.to_pad,
                lambda painter: self._guide.draw(painter, self, view),
                grey=not self._guide.inviting,
            )
            if self._last_take and not self.writing:
                ink.add_all(mend(self._last_take)[0])
            if self._mode is _PadMode.ARMED:
                ink.add_all(self._recorder.so_far())
            self._picture = view, ink
        return self._picture


def _setup(recording: Recording) -> tuple[object, ...]:
    return recording.device, recording.calibration, recording.frame
