"""Turns Qt's tablet events into samples, and keeps the pen from operating any control."""

import time
from collections import defaultdict
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QInputDevice,
    QMouseEvent,
    QPointerEvent,
    QPointingDevice,
    QScreen,
    QTabletEvent,
    QWindow,
)
from PySide6.QtWidgets import QWidget

from sigcap.capture.contact import TIP_BUTTON, ContactSensor
from sigcap.capture.samples import Device, Sample, Source
from sigcap.ui.pen import platforms
from sigcap.ui.pen.screens import to_desktop
from sigcap.ui.pen.windows import WindowsInk
from sigcap.ui.settings import Settings

MODEL_SETTING = "tablet_model"
# What Qt calls every pen on Windows and on macOS, and its name until the operator types the model.
_NAMELESS_PENS = {"wmpointer": "Windows Ink pen", "": "Pen"}
_Type = QEvent.Type
_SAMPLE_EVENTS = {_Type.TabletMove, _Type.TabletPress, _Type.TabletRelease}
_PROXIMITY_EVENTS = {_Type.TabletEnterProximity, _Type.TabletLeaveProximity}
_MOUSE_AND_TOUCH_EVENTS = {
    _Type.MouseButtonPress,
    _Type.MouseButtonRelease,
    _Type.MouseButtonDblClick,
    _Type.MouseMove,
    _Type.TouchBegin,
    _Type.TouchUpdate,
    _Type.TouchEnd,
}
_WATCHED_EVENTS = _SAMPLE_EVENTS | _PROXIMITY_EVENTS | _MOUSE_AND_TOUCH_EVENTS
_BLOCKED_DEVICES = {QInputDevice.DeviceType.TouchScreen, QInputDevice.DeviceType.Stylus}


class PenListener(QObject):
    """Calls `on_sample` for each pen event, and `on_left` when the pen enters or leaves range.

    It listens between `start` and `stop`, while `pad` is visible. It filters the application's
    events, because proximity and hover outside the pad are seen nowhere else. Touches (a resting
    palm) and the eraser are blocked. The mouse and the keyboard work as usual.
    """

    def __init__(
        self,
        pad: QWidget,
        on_sample: Callable[[Device, Sample], None],
        on_left: Callable[[Device], None],
    ) -> None:
        super().__init__(pad)
        self._pad, self._on_sample, self._on_left = pad, on_sample, on_left
        self._windows_ink: WindowsInk | None = None
        self._device = Device("", Source.PEN, QGuiApplication.platformName())
        self._model = ""
        self._sensors: defaultdict[Device, ContactSensor] = defaultdict(ContactSensor)
        self._entering: set[Device] = set()

    def start(self) -> None:
        self._windows_ink = platforms.prepare(self._pad.window())
        self.read_model()
        if app := QGuiApplication.instance():
            app.installEventFilter(self)

    def read_model(self) -> None:
        self._model = Settings().text(MODEL_SETTING)

    def stop(self) -> None:
        if app := QGuiApplication.instance():
            app.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind not in _WATCHED_EVENTS or not self._pad.isVisible():
            return False
        if QGuiApplication.modalWindow():  # The pen may be the only way to answer the dialog.
            return False
        if kind in _PROXIMITY_EVENTS:
            device = self._device_of(event) if isinstance(event, QTabletEvent) else self._device
            self._entering.add(device)
            self._on_left(device)
            return False
        if isinstance(event, QTabletEvent):
            self._report(event, (watched if isinstance(watched, QWindow) else self._pad).screen())
        elif not isinstance(event, QPointerEvent) or event.deviceType() not in _BLOCKED_DEVICES:
            return False
        event.accept()  # Qt makes a mouse event of any that is left unaccepted.
        return True

    def _device_of(self, event: QTabletEvent) -> Device:
        name = event.device().name()
        if name in _NAMELESS_PENS:
            name = self._model or _NAMELESS_PENS[name]
        return Device(name, Source.PEN, self._device.platform)

    def _report(self, event: QTabletEvent, monitor: QScreen) -> None:
        arrival, stamp = time.perf_counter_ns(), event.timestamp()
        # The eraser's times are claimed too, or the samples after it would be given them.
        precise = self._windows_ink.precise_ns(stamp) if self._windows_ink else -1
        if event.pointerType() == QPointingDevice.PointerType.Eraser:
            return
        device = self._device = self._device_of(event)
        position, pressure = to_desktop(monitor).map(event.globalPosition()), event.pressure()
        buttons = event.buttons().value & 0xFF
        # Windows reports the barrel button only in contact, and in place of the tip's.
        hides_tip = device.platform == "windows" and event.buttons() == Qt.MouseButton.RightButton
        contact = self._sensors[device].touches(pressure, TIP_BUTTON if hides_tip else buttons)
        pose = position.x(), position.y(), pressure, event.xTilt(), event.yTilt(), event.z()
        entered = device in self._entering
        self._entering.discard(device)
        sample = Sample(stamp, arrival, precise, *pose, buttons, contact, entered)
        self._on_sample(device, sample)


def mouse_sample(event: QMouseEvent, monitor: QScreen) -> tuple[Device, Sample]:
    """A mouse event as a sample, with the left button for contact."""
    position, buttons = (
        to_desktop(monitor).map(event.globalPosition()),
        event.buttons().value & 0xFF,
    )
    times = event.timestamp(), time.perf_counter_ns(), -1
    sample = Sample(
        *times, position.x(), position.y(), buttons=buttons, contact=bool(buttons & TIP_BUTTON)
    )
    return Device("Mouse", Source.MOUSE, QGuiApplication.platformName()), sample
