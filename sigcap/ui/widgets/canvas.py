"""The base of the widgets that paint themselves."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from sigcap.arrays import Floats
from sigcap.ui.widgets.speech import is_language_change, say

SMALL_FONT_PX = 11
_SMOOTH_STEP_PX = 4
_MAX_HALVINGS = 3


class Canvas(QWidget):
    """A widget that paints itself in `draw`, with antialiasing and the small font."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.name = accessible_name
        self.setAccessibleName(accessible_name)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_language_change(event):
            self.setAccessibleName(say(self, self.name))

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(SMALL_FONT_PX)
            painter.setFont(font)
            self.draw(painter)


def pen(
    color: QColor | str,
    width: float = 1.0,
    alpha: float = 1.0,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
) -> QPen:
    """A pen with round caps and joins. `alpha` is its opacity."""
    tinted = QColor(color)
    tinted.setAlphaF(alpha)
    return QPen(tinted, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def polyline(x: Floats, y: Floats) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in np.column_stack((x, y)).tolist()])


def rounded(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A stroke's pixels, with more on a cubic between them where a fast pen leaves a polygon."""
    points = x + 1j * y
    for _ in range(_MAX_HALVINGS):
        if len(points) < 3 or np.abs(np.diff(points)).mean() <= _SMOOTH_STEP_PX:
            break
        padded = np.pad(points, 1, mode="edge")
        middles = (9 * (points[:-1] + points[1:]) - padded[:-3] - padded[3:]) / 16
        points = np.insert(points, np.arange(1, len(points)), middles)
    return points.real, points.imag
