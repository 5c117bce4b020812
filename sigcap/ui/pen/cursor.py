"""The ring that shows where the pen hovers."""

from PySide6.QtCore import QPointF, QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from sigcap.ui.widgets.canvas import pen

_REACH = 8


class Cursor:
    def __init__(self, pad: QWidget) -> None:
        self._pad = pad
        self.box = QRect()

    def move(self, place: QPointF | None) -> None:
        """A pen beyond the pad shows at the nearest edge, so that the signer finds the way back."""
        pad = self._pad
        pad.update(self.box)
        self.box = QRect()
        if place is not None:
            x = min(max(round(place.x()), _REACH), pad.width() - _REACH)
            y = min(max(round(place.y()), _REACH), pad.height() - _REACH)
            self.box = QRect(x - _REACH, y - _REACH, 2 * _REACH, 2 * _REACH)
            pad.update(self.box)

    def draw(self, painter: QPainter) -> None:
        if not self.box.isNull():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(self._pad.palette().highlight().color().name(), 1.5))
            painter.drawEllipse(self.box.adjusted(2, 2, -2, -2))
