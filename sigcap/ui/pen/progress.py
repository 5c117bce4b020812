"""What the pad draws over the ink: the wait running out, and the ring of a gesture.

Each repaints only its own small rectangle, from the pad's cached picture.
"""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from sigcap.ui.widgets.canvas import pen

_BAR_HEIGHT_PX = 6
_RING_RADIUS_PX, _RING_WIDTH_PX = 26, 6
_FULL_TURN = 360 * 16  # Qt counts sixteenths of a degree.


class _Indicator:
    def __init__(self, pad: QWidget) -> None:
        self._pad = pad
        self.share: float | None = None  # None while hidden.
        self._box = QRectF()

    def _show(self, share: float | None, box: QRectF) -> None:
        if share is None and self.share is None:
            return
        self._pad.update(self._area())
        self.share, self._box = share, box
        self._pad.update(self._area())

    def _area(self) -> QRect:
        margin = _RING_WIDTH_PX
        return self._box.toAlignedRect().adjusted(-margin, -margin, margin, margin)


class WaitBar(_Indicator):
    """A bar along the foot of the frame, which drains until the take ends."""

    def show(self, share: float | None, frame: QRectF) -> None:
        top = frame.bottom() - _BAR_HEIGHT_PX / 2
        self._show(share, QRectF(frame.left(), top, frame.width(), _BAR_HEIGHT_PX))

    def draw(self, painter: QPainter) -> None:
        if self.share:
            left = self._box.adjusted(0, 0, (self.share - 1) * self._box.width(), 0)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._pad.palette().highlight())
            painter.drawRoundedRect(left, _BAR_HEIGHT_PX / 2, _BAR_HEIGHT_PX / 2)
            painter.setBrush(Qt.BrushStyle.NoBrush)


class GestureRing(_Indicator):
    """A ring that fills while the pen is held. A pen outside the pad shows at the nearest edge."""

    def show(self, share: float | None, centre: QPointF) -> None:
        radius, margin = _RING_RADIUS_PX, _RING_RADIUS_PX + _RING_WIDTH_PX
        x = min(max(centre.x(), margin), self._pad.width() - margin)
        y = min(max(centre.y(), margin), self._pad.height() - margin)
        self._show(share, QRectF(x - radius, y - radius, 2 * radius, 2 * radius))

    def draw(self, painter: QPainter) -> None:
        if self.share is not None:
            colour = self._pad.palette().highlight().color().name()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colour, _RING_WIDTH_PX, alpha=0.2))
            painter.drawEllipse(self._box)
            painter.setPen(pen(colour, _RING_WIDTH_PX))
            painter.drawArc(self._box, _FULL_TURN // 4, -round(self.share * _FULL_TURN))
