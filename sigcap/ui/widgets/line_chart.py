"""A small line chart, light enough to repaint with every take or frame of a replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from sigcap.arrays import Floats
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import Canvas, pen, polyline

_LEGEND_HEIGHT = 16


@dataclass(frozen=True)
class ChartLine:
    name: str
    x: Floats
    y: Floats
    color: Literal["accent", "muted", "text", "good", "warn", "bad"] = "accent"
    dashed: bool = False
    dots: bool = False


class LineChart(Canvas):
    """Curves on common axes, with their names above them."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name)
        self.setMinimumHeight(48)
        self._curves: Sequence[ChartLine] = ()
        self._y_range: tuple[float, float] | None = None
        self._note = ""
        self._cursor: float | None = None

    def plot(
        self, *curves: ChartLine, y_range: tuple[float, float] | None = None, note: str = ""
    ) -> None:
        """The y axis runs from 0 to the highest value by default. `note` stands at top right."""
        self._curves = [curve for curve in curves if len(curve.x)]
        self._y_range, self._note, self._cursor = y_range, note, None
        self.update()

    def set_cursor(self, x: float | None) -> None:
        self._cursor = x
        self.update()

    def draw(self, painter: QPainter) -> None:
        shades = colors()
        box = QRectF(self.rect()).adjusted(3, _LEGEND_HEIGHT + 3, -3, -3)
        painter.setPen(shades.line)
        painter.drawLine(QLineF(box.bottomLeft(), box.bottomRight()))
        painter.setPen(shades.muted)
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight, self._note)
        if not self._curves:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, self.accessibleName())
            return
        left = min(curve.x.min() for curve in self._curves)
        span = max(curve.x.max() for curve in self._curves) - left or 1.0
        low, high = self._y_range or (0.0, max(curve.y.max() for curve in self._curves) or 1.0)
        legend_x = box.left()
        for curve in self._curves:
            color = getattr(shades, curve.color)
            style = Qt.PenStyle.DashLine if curve.dashed else Qt.PenStyle.SolidLine
            line = polyline(
                box.left() + (curve.x - left) / span * box.width(),
                box.bottom() - np.clip((curve.y - low) / (high - low), 0, 1) * box.height(),
            )
            painter.setPen(pen(color, style=style))  # Wider pens cost Qt many times as much.
            painter.drawPolyline(line)
            painter.drawLine(QLineF(legend_x, 7, legend_x + 16, 7))
            if curve.dots:
                painter.setPen(pen(color, 6))
                painter.drawPoints(line)
            painter.setPen(shades.muted)
            painter.drawText(QPointF(legend_x + 21, 11), curve.name)
            legend_x += painter.fontMetrics().horizontalAdvance(curve.name) + 36
        if self._cursor is not None:
            x = box.left() + (self._cursor - left) / span * box.width()
            painter.setPen(shades.text)
            painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
