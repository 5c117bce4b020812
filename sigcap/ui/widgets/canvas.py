"""The base of the widgets that paint themselves."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from sigcap.arrays import Floats
from sigcap.ui.widgets.speech import is_language_change, say

SMALL_FONT_PX = 11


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
