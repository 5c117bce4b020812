"""A pen made of synthetic QTabletEvents. Its clock is its own, so a take lasts no time at all."""

from functools import cache

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication

from tests.pens.replay import pen_path, play

_BUTTONS = {1: Qt.LeftButton, 2: Qt.MiddleButton, 3: Qt.RightButton}


@cache  # Events hold a bare pointer to their device, so it has to live on.
def _device(name, pointer_type):
    capabilities = QInputDevice.Capability.Position | QInputDevice.Capability.Pressure
    return QPointingDevice(
        name, 1, QInputDevice.DeviceType.Stylus, pointer_type, capabilities, 1, 3
    )


class OffscreenPen:
    """Writes on the window of `widget`. Positions are desktop pixels; `seconds` is the clock."""

    def __init__(self, widget, name="Test pen", eraser=False):
        self.widget = widget
        self.seconds = 1000.0
        self.tilt = (0.0, 0.0)
        kind = QPointingDevice.PointerType
        self._device = _device(name, kind.Eraser if eraser else kind.Pen)
        self._buttons = Qt.NoButton

    def box(self, share=0.6):
        """(left, top, width, height) of the middle of the widget."""
        corner, size = self.widget.mapToGlobal(QPointF()), self.widget.size()
        width, height, margin = size.width(), size.height(), (1 - share) / 2
        left, top = corner.x() + width * margin, corner.y() + height * margin
        return left, top, width * share, height * share

    def sign(self, signature, box=None, rate_hz=200):
        """Write, then stay up until the take has ended."""
        path = self.write(signature, box, rate_hz)
        self.hover(*path[-1, 1:3], after=60)
        return path

    def write(self, signature, box=None, rate_hz=200):
        """Write and lift the pen, leaving the take open. Gives the path sent."""
        path = pen_path(signature, box or self.box(), rate_hz)
        self.play(path)
        return path

    def play(self, path):
        start = self.seconds + 0.005 - path[0, 0]
        play(self, path, lambda t: setattr(self, "seconds", start + t))

    def hover(self, x, y, after):
        self.seconds += after
        self.move(x, y)

    def tap(self, x, y):
        self.hover(x, y, after=0.01)
        for pressure in (0.3, 0.5, 0.3):
            self.seconds += 0.02
            self.down(x, y, pressure)
        self.seconds += 0.02
        self.up(x, y)

    def move(self, x, y, pressure=0.0):
        return self._send(QEvent.TabletMove, x, y, pressure)

    def down(self, x, y, pressure):
        return self.button(1, True, x, y, pressure)

    def up(self, x, y):
        return self.button(1, False, x, y)

    def button(self, number, pressed, x, y, pressure=0.0):
        button = _BUTTONS[number]
        self._buttons = self._buttons | button if pressed else self._buttons & ~button
        kind = QEvent.TabletPress if pressed else QEvent.TabletRelease
        return self._send(kind, x, y, pressure, button)

    def leave(self):
        self._buttons = Qt.NoButton
        self._send(QEvent.TabletLeaveProximity, 0, 0, 0.0, receiver=QApplication.instance())

    def _send(self, kind, x, y, pressure, button=Qt.NoButton, receiver=None):
        """True if the event was accepted, so that Qt would make no mouse event of it."""
        window, place = self.widget.window(), QPointF(x, y)
        where = window.mapFromGlobal(place), place
        pose = pressure, *self.tilt, 0.0, 0.0, 0.0
        event = QTabletEvent(
            kind, self._device, *where, *pose, Qt.NoModifier, button, self._buttons
        )
        event.setTimestamp(round(self.seconds * 1000))
        event.setAccepted(False)
        QApplication.sendEvent(receiver or window.windowHandle(), event)
        return event.isAccepted()
