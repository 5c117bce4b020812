"""Takes the pen away from the controls, in every window of the app, and reports its samples."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QInputDevice,
    QMouseEvent,
    QPointerEvent,
    QPointingDevice,
    QTabletEvent,
)
from PySide6.QtWidgets import QWidget

from sigcap.capture.samples import Device, Sample, Source
from sigcap.ui.pen import platforms
from sigcap.ui.pen.windows import WindowsInk
from sigcap.ui.settings import Settings

MODEL_SETTING = "tablet_model"
_UNNAMED = "wmpointer"  # What Qt calls every pen on Windows, where the operator names it instead.
_Type = QEvent.Type
_SAMPLES = {_Type.TabletMove, _Type.TabletPress, _Type.TabletRelease}
_PROXIMITY = {_Type.TabletEnterProximity, _Type.TabletLeaveProximity}
_OPERATING = {
    _Type.MouseButtonPress,
    _Type.MouseButtonRelease,
    _Type.MouseButtonDblClick,
    _Type.MouseMove,
    _Type.TouchBegin,
    _Type.TouchUpdate,
    _Type.TouchEnd,
}
_WATCHED = _SAMPLES | _PROXIMITY | _OPERATING
_NOT_THE_OPERATOR = {QInputDevice.DeviceType.TouchScreen, QInputDevice.DeviceType.Stylus}
_TIP = Qt.MouseButton.LeftButton.value


class PenListener(QObject):
    """Listens while started and while `pad` is visible. The mouse and the keys work as ever.

    It filters the application's events, since only there does one see proximity, and hover
    outside the pad. Palms and the eraser are swallowed.
    """

    def __init__(
        self, pad: QWidget, on_sample: Callable[[Device, Sample], None], on_left: Callable[[], None]
    ) -> None:
        super().__init__(pad)
        self._pad, self._on_sample, self._on_left = pad, on_sample, on_left
        self._windows_ink: WindowsInk | None = None
        self._device = Device("", Source.PEN, QGuiApplication.platformName())
        self._model = ""
        self._has_pressure = False
        self._entering = False

    def start(self) -> None:
        self._windows_ink = platforms.prepare(self._pad.window())
        self._model = Settings().text(MODEL_SETTING) or "Windows Ink pen"
        if app := QGuiApplication.instance():
            app.installEventFilter(self)

    def stop(self) -> None:
        if app := QGuiApplication.instance():
            app.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind not in _WATCHED or not self._pad.isVisible():
            return False
        if QGuiApplication.modalWindow():  # The pen may be all that there is to answer it with.
            return False
        if kind in _PROXIMITY:
            self._entering = True
            self._on_left()
            return False
        if isinstance(event, QTabletEvent):
            if event.pointerType() != QPointingDevice.PointerType.Eraser:
                self._report(event)
        elif not isinstance(event, QPointerEvent) or event.deviceType() not in _NOT_THE_OPERATOR:
            return False
        event.accept()  # Qt makes a mouse event of any that is left unaccepted.
        return True

    def _report(self, event: QTabletEvent) -> None:
        arrival = time.perf_counter_ns()
        if (name := event.device().name()) == _UNNAMED:
            name = self._model
        if name != self._device.name:
            self._device = Device(name, Source.PEN, self._device.platform)
            self._has_pressure = False
        stamp, place, pressure = event.timestamp(), event.globalPosition(), event.pressure()
        buttons = event.buttons().value & 0xFF
        # A barrel button may be mapped to the tip's, so buttons count only if pressure cannot.
        self._has_pressure |= pressure > 0
        contact = pressure > 0 if self._has_pressure else bool(buttons & _TIP)
        precise = self._windows_ink.precise_ns(stamp) if self._windows_ink else -1
        pose = place.x(), place.y(), pressure, event.xTilt(), event.yTilt(), event.z()
        entered, self._entering = self._entering, False
        sample = Sample(stamp, arrival, precise, *pose, buttons, contact, entered)
        self._on_sample(self._device, sample)


def mouse_sample(event: QMouseEvent) -> tuple[Device, Sample]:
    place, buttons = event.globalPosition(), event.buttons().value & 0xFF
    times = event.timestamp(), time.perf_counter_ns(), -1
    sample = Sample(*times, place.x(), place.y(), buttons=buttons, contact=bool(buttons & _TIP))
    return Device("Mouse", Source.MOUSE, QGuiApplication.platformName()), sample
