"""The widget that people sign on."""

import time
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigcap.capture.calibration import PenCalibration, stored_calibration
from sigcap.capture.derive import derive
from sigcap.capture.recorder import Recorder
from sigcap.capture.samples import (
    SAMPLE,
    Calibration,
    Capture,
    Device,
    Recording,
    Sample,
    Samples,
    Source,
)
from sigcap.capture.sheets import Sheet, Size
from sigcap.signature import Signature
from sigcap.ui.pen.guide import Guide, View, caption_strip, to_paper
from sigcap.ui.pen.ink import Cursor, InkLayer
from sigcap.ui.pen.listener import PenListener, mouse_sample
from sigcap.ui.pen.screens import screen_setup

_POLL_MS = 40
_TIDY_MS = 200
_TAP_MM, _TAP_PX = 1.5, 14.0
_CURSOR_LINGERS_NS = 10**9
_RESTYLED = {QEvent.Type.Resize, QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange}


class _Mode(Enum):
    OFF = auto()
    HELD = auto()
    ARMED = auto()


class Pad(QWidget):
    """While armed it records the pen anywhere in the app's windows, and a mouse inside itself.

    Samples are kept in the desktop's pixels, which stay put on the tablet when a window moves.
    """

    take_started = Signal()
    take_finished = Signal(Capture)
    input_changed = Signal(str)
    sampled = Signal(object)  # Each Sample, also while held.

    def __init__(self) -> None:
        super().__init__()
        self.device: Device | None = None
        self.writing = False
        self._rate_hz = 0.0
        self._mode = _Mode.OFF
        self._setup: PenCalibration | None = None
        self._guide, self._prompt = Guide(), ""
        self._recorder = Recorder(_TAP_PX)
        self._listener = PenListener(self, self._receive, self._pen_left)
        self._last_take: Samples = np.empty(0, SAMPLE)
        self._latest: Sample | None = None
        self._cursor = Cursor(self)
        self._drawn: tuple[View, InkLayer] | None = None
        self._poller = QTimer(self, interval=_POLL_MS)
        self._poller.timeout.connect(self._poll)
        self.setAccessibleName("Signing pad")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 150)
        self.setMouseTracking(True)

    @property
    def calibration(self) -> Calibration | None:
        return self._setup.calibration if self._setup else None

    @property
    def pen_name(self) -> str | None:
        """None until a pen has been seen, and while the mouse is in use."""
        return self.device.name if self.device and self.device.source is Source.PEN else None

    @property
    def frame_index(self) -> int:
        """The frame of the paper sheet that was asked for, or the one signed in instead."""
        return self._guide.index

    @property
    def input_description(self) -> str:
        if self.device is None:
            return ""
        if self.device.source is Source.MOUSE:
            return "Mouse: no pressure, no true size"
        rate = f"{self._rate_hz:.0f} Hz" if self._rate_hz else ""
        parts = self.device.name or "Pen", rate, "" if self._setup else "not calibrated"
        return " · ".join(filter(None, parts))

    def arm(self) -> None:
        """Record take after take. One that was begun just before is recorded whole."""
        if self._mode is _Mode.HELD and not self._recorder.is_busy(time.perf_counter_ns()):
            self._recorder.discard()
        self._listen(_Mode.ARMED)

    def hold(self) -> None:
        """Record nothing, but keep the pen off the controls."""
        self._listen(_Mode.HELD)
        self.writing = False

    def disarm(self) -> None:
        """Give the pen back to the controls, dropping any unfinished take."""
        self._mode = _Mode.OFF
        self._listener.stop()
        self._poller.stop()
        self.discard()
        self._pen_left()

    def finish(self) -> None:
        """End the take now, if there is one."""
        self._deliver(self._recorder.finish())

    def discard(self) -> None:
        self._recorder.discard()
        self.writing = False
        self._redraw()

    def clear(self) -> None:
        """Discard, and wipe the last take's ink too."""
        self._last_take = np.empty(0, SAMPLE)
        self.discard()

    def show_take(self, capture: Capture) -> None:
        self._last_take = capture.recording.samples
        self._redraw()

    def set_end_delay(self, seconds: float) -> None:
        self._recorder.end_delay = seconds

    def set_prompt(self, text: str) -> None:
        self._prompt = text
        self.update(caption_strip(self))

    def set_underlay(self, target: Signature | None) -> None:
        self._set_guide(underlay=target)

    def set_frame_size(self, size_mm: Size | None) -> None:
        """The frame's size on a calibrated tablet, and its shape on another. None fills the pad."""
        self._set_guide(frame_mm=size_mm)

    def set_sheet(self, sheet: Sheet | None, index: int = 0) -> None:
        """Follow a paper sheet on the tablet, whose frame `index` is next."""
        self._set_guide(sheet=sheet, index=index)

    def event(self, event: QEvent) -> bool:
        if event.type() in _RESTYLED:
            self._redraw()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        if self._mode is not _Mode.OFF:
            self._listen(self._mode)  # It may be in another window now.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        device, sample = mouse_sample(event)
        if self._mode is not _Mode.OFF and (sample.contact or device == self.device):
            self._receive(device, sample)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._canvas()[1].picture)
            if event.rect().intersects(caption_strip(self)):
                self._guide.draw_caption(painter, self, self._prompt, self.input_description)
            self._cursor.draw(painter)

    def _listen(self, mode: _Mode) -> None:
        self._mode = mode
        self._listener.start()
        self._poller.start()
        if any(window.isExposed() for window in QGuiApplication.topLevelWindows()):
            self._refresh_calibration()
        else:  # The app is launching. Reading calibrations imports pydantic, so paint first.
            QTimer.singleShot(_POLL_MS, self, self._refresh_calibration)

    def _set_guide(self, **parts: object) -> None:
        if any(getattr(self._guide, name) != part for name, part in parts.items()):
            vars(self._guide).update(parts)
            self._redraw()

    def _receive(self, device: Device, sample: Sample) -> None:
        if device != self.device and not self._change_device(device, sample):
            return
        previous, self._latest = self._latest or sample, sample
        self._deliver(self._recorder.add(sample))
        if self._mode is _Mode.ARMED:
            if self._recorder.started and not self.writing:
                self._begin()
            elif self._recorder.has_ink and (sample.contact or self.writing):
                self.update(self._canvas()[1].add(previous, sample))
        if device.source is Source.PEN:
            self._cursor.move(self._canvas()[0].to_pad.map(QPointF(sample.x, sample.y)))
        self.sampled.emit(sample)

    def _change_device(self, device: Device, sample: Sample) -> bool:
        """A take belongs to one device, but a pen that touches down ousts a mouse."""
        if self.device and self._recorder.has_ink:
            if not (self.device.source is Source.MOUSE and sample.contact):
                return False
            self.discard()
        self._recorder = Recorder(_TAP_PX, self._recorder.end_delay)
        self.device, self._rate_hz, self._latest = device, 0.0, None
        self._refresh_calibration()
        self._redraw()
        self._announce_input()
        return True

    def _refresh_calibration(self) -> None:
        is_mouse = self.device is not None and self.device.source is Source.MOUSE
        name = self.device.name if self.device else None
        setup = None if is_mouse else stored_calibration(screen_setup(), name)
        self._recorder.tap_size = _TAP_MM / setup.calibration.mm_per_px_x if setup else _TAP_PX
        if setup != self._setup:
            self._setup = setup
            self._redraw()
            self._announce_input()

    def _announce_input(self) -> None:
        self.update(caption_strip(self))
        self.input_changed.emit(self.input_description)

    def _begin(self) -> None:
        self.writing = True
        self._refresh_calibration()
        self._redraw()
        self.take_started.emit()

    def _poll(self) -> None:
        now, had_ink = time.perf_counter_ns(), self._recorder.has_ink
        self._deliver(self._recorder.poll(now))
        if had_ink and not self._recorder.has_ink:
            QTimer.singleShot(_TIDY_MS, self, self._redraw)
        if self._latest and now - self._latest.arrival_ns > _CURSOR_LINGERS_NS:
            self._cursor.move(None)
        if self._drawn and self._drawn[0] != self._view():  # The window has moved.
            self._redraw()

    def _deliver(self, samples: Samples | None) -> None:
        if samples is None or self._mode is not _Mode.ARMED:
            return
        assert self.device is not None
        if not self.writing:  # All of it was written just before the pad was armed.
            self.take_started.emit()
        self.writing, self._last_take = False, samples
        if sheet := self._paper():
            ink = samples[samples["contact"]]
            middle = QPointF(np.median(ink["x"]), np.median(ink["y"]))
            on_paper = to_paper(self, sheet, self._setup).map(middle)
            self._guide.index = sheet.frame_at((on_paper.x(), on_paper.y()), self._guide.index)
        frame = None if sheet and not self._setup else self._view().desktop_frame
        capture = derive(Recording(samples, self.device, self.calibration, frame))
        QTimer.singleShot(_TIDY_MS, self, self._redraw)  # Wipes stray taps and the last hover.
        if abs(capture.timing.rate_hz - self._rate_hz) > 0.05 * self._rate_hz:
            self._rate_hz = capture.timing.rate_hz
            self._announce_input()
        self.take_finished.emit(capture)

    def _pen_left(self) -> None:
        self._recorder.lift()
        self._cursor.move(None)

    def _paper(self) -> Sheet | None:
        return None if self.device and self.device.source is Source.MOUSE else self._guide.sheet

    def _view(self) -> View:
        if sheet := self._paper():
            return self._guide.paper_view(self, sheet, self._setup)
        return self._guide.screen_view(self, self._setup)

    def _redraw(self) -> None:
        self._drawn = None
        self.update()

    def _canvas(self) -> tuple[View, InkLayer]:
        if self._drawn is None:
            view = self._view()
            ink = InkLayer(self, view.to_pad, lambda painter: self._guide.draw(painter, self, view))
            if not self.writing:
                ink.add_all(self._last_take)
            if self._mode is _Mode.ARMED:
                ink.add_all(self._recorder.so_far())
            self._drawn = view, ink
        return self._drawn
