"""A gauge: one value on a bar of named zones.

It is not a `Chart`. It has no axes or series, and the enrolment screen, which shows several, must
open without importing pyqtgraph.
"""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import Canvas, pen
from sigcap.ui.widgets.speech import say

_BAR_Y_PX = 27
_OVERHANG_PX = 12  # By which a zone's name may be wider than the zone.


class ScaleBar(Canvas):
    """A bar with a marker. Its name and reading are above it, and the zones' names below."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFixedHeight(50)
        self.setMinimumWidth(160)
        self.value: float | None = None
        self.reading = ""
        self._edges: Sequence[float] = (0.0, 1.0)
        self._zones: Sequence[str] = ("",)

    def set_zones(self, edges: Sequence[float], names: Sequence[str]) -> None:
        """`edges` has one entry more than `names`. Every zone is drawn equally wide."""
        self._edges, self._zones = edges, names
        self.update()

    def set_value(self, value: float | None, reading: str) -> None:
        """Put the marker at `value`, or hide it with None, and show the text `reading`."""
        self.value, self.reading = value, reading
        self.setAccessibleDescription(say(self, reading))
        self.update()

    @property
    def zone(self) -> str | None:
        """The name of the zone that the marker is in. On an edge, that is the higher one."""
        return None if self.value is None else self._zones[bisect(self._edges[1:-1], self.value)]

    def draw(self, painter: QPainter) -> None:
        theme, align = colors(), Qt.AlignmentFlag
        stops = np.linspace(6, self.width() - 6, len(self._edges))
        marker = None if self.value is None else float(np.interp(self.value, self._edges, stops))
        self._fit_zone_names(painter, stops[1] - stops[0])
        for name, (start, stop) in zip(self._zones, pairwise(stops), strict=True):
            inside = name == self.zone
            painter.setPen(pen(theme.accent if inside else theme.line, 5, 0.45 if inside else 1))
            painter.drawLine(QPointF(start + 4, _BAR_Y_PX), QPointF(stop - 4, _BAR_Y_PX))
            painter.setPen(theme.text if inside else theme.muted)
            below = QRectF(start, _BAR_Y_PX + 6, stop - start, 16)
            painter.drawText(below, align.AlignCenter | Qt.TextFlag.TextDontClip, say(self, name))
        if marker is not None:
            painter.setPen(pen(theme.surface, 2))
            painter.setBrush(QColor(theme.accent))
            painter.drawEllipse(QPointF(marker, _BAR_Y_PX), 6.5, 6.5)
        draw_heading(painter, self, self.reading, known=marker is not None)

    def _fit_zone_names(self, painter: QPainter, zone_px: float) -> None:
        """Shrink the font for a language whose words would run into each other."""
        font, metrics = painter.font(), painter.fontMetrics()
        widest = max(metrics.horizontalAdvance(say(self, name)) for name in self._zones)
        if widest > zone_px + _OVERHANG_PX:
            font.setPixelSize(max(9, int(font.pixelSize() * (zone_px + _OVERHANG_PX) / widest)))
            painter.setFont(font)


def draw_heading(painter: QPainter, gauge: Canvas, reading: str, *, known: bool) -> None:
    """A gauge's top line: its name on the left, and on the right its reading, bold if `known`."""
    theme, font, reading = colors(), painter.font(), say(gauge, reading)
    font.setPixelSize(13)
    font.setBold(known)
    painter.setFont(font)
    painter.setPen(theme.text if known else theme.muted)
    painter.drawText(gauge.rect(), Qt.AlignmentFlag.AlignRight, reading)
    free = gauge.width() - painter.fontMetrics().horizontalAdvance(f" {reading}")
    font.setBold(False)
    painter.setFont(font)
    painter.setPen(theme.muted)
    name = painter.fontMetrics().elidedText(
        gauge.accessibleName(), Qt.TextElideMode.ElideRight, free
    )
    painter.drawText(gauge.rect(), Qt.AlignmentFlag.AlignLeft, name)
