"""The ink and the hover cursor on the pad."""

from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from sigcap.capture.live_clock import seconds_between
from sigcap.capture.samples import Sample, Samples
from sigcap.ui.widgets.canvas import pen

_MIN_WIDTH_PX, _MAX_WIDTH_PX = 0.9, 4.2
_DEFAULT_PRESSURE = 0.4  # For drawing the ink of a device without pressure.
_MAX_HOVER_STEP_S = 0.1  # Hover samples further apart are not joined by a line.
_CURSOR_RADIUS_PX = 8


class InkLayer:
    """The pad's picture: whatever `backdrop` paints, and ink whose width follows pressure.

    Each sample adds one short curve, so drawing does not slow down as a take grows.
    """

    def __init__(
        self, pad: QWidget, to_pad: QTransform, backdrop: Callable[[QPainter], None], *, grey: bool
    ) -> None:
        self._to_pad = to_pad
        self._last_step: QPointF | None = None  # Of the stroke under way.
        palette = pad.palette()
        colour = palette.placeholderText() if grey else palette.text()
        self._ink = pen(colour.color().name(), _MIN_WIDTH_PX)
        self._hover = pen(palette.highlight().color().name(), 1.0, alpha=0.22)
        self.picture = QPixmap(pad.size() * pad.devicePixelRatio())
        self.picture.setDevicePixelRatio(pad.devicePixelRatio())
        self.picture.fill(palette.window().color())
        with self._painter() as painter:
            backdrop(painter)

    def add(self, previous: Sample, sample: Sample) -> QRect:
        """Draw the move to `sample`, and return the part of the picture that changed."""
        with self._painter() as painter:
            changed = self._draw_move(painter, previous, sample)
        return changed.adjusted(
            -_MAX_WIDTH_PX, -_MAX_WIDTH_PX, _MAX_WIDTH_PX, _MAX_WIDTH_PX
        ).toAlignedRect()

    def add_all(self, samples: Samples) -> None:
        """Draw a whole take, without the hover before and after it."""
        touching = samples["contact"].nonzero()[0]
        if len(touching):
            rows = [Sample(*row) for row in samples[touching[0] : touching[-1] + 1].tolist()]
            with self._painter() as painter:
                for previous, sample in pairwise([rows[0], *rows]):
                    self._draw_move(painter, previous, sample)

    def _painter(self) -> QPainter:
        painter = QPainter(self.picture)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        return painter

    def _draw_move(self, painter: QPainter, previous: Sample, sample: Sample) -> QRectF:
        start = self._to_pad.map(QPointF(previous.x, previous.y))
        end = self._to_pad.map(QPointF(sample.x, sample.y))
        if sample.contact:
            weight = sample.pressure or _DEFAULT_PRESSURE
            self._ink.setWidthF(_MIN_WIDTH_PX + (_MAX_WIDTH_PX - _MIN_WIDTH_PX) * weight)
            painter.setPen(self._ink)
            if previous.contact and not sample.entered and start != end:
                return self._draw_curve(painter, start, end)
            painter.drawPoint(end)
        elif seconds_between(previous, sample) < _MAX_HOVER_STEP_S:
            painter.setPen(self._hover)
            painter.drawLine(start, end)
        self._last_step = None
        return QRectF(start, end).normalized()

    def _draw_curve(self, painter: QPainter, start: QPointF, end: QPointF) -> QRectF:
        """The parabola through the last three samples, or a fast pen would leave a polygon."""
        step = end - start
        before, self._last_step = self._last_step or step, step
        curve = QPainterPath(start)
        curve.quadTo(start + (before + step) / 4, end)
        painter.strokePath(curve, self._ink)
        return curve.controlPointRect()


class HoverCursor:
    """A ring that shows where the pen is."""

    def __init__(self, pad: QWidget) -> None:
        self._pad = pad
        self.box = QRect()

    def move(self, position: QPointF | None) -> None:
        """Move the ring, or hide it with None. A pen outside the pad shows at the nearest edge."""
        pad = self._pad
        pad.update(self.box)
        self.box = QRect()
        if position is not None:
            x = min(max(round(position.x()), _CURSOR_RADIUS_PX), pad.width() - _CURSOR_RADIUS_PX)
            y = min(max(round(position.y()), _CURSOR_RADIUS_PX), pad.height() - _CURSOR_RADIUS_PX)
            self.box = QRect(
                x - _CURSOR_RADIUS_PX,
                y - _CURSOR_RADIUS_PX,
                2 * _CURSOR_RADIUS_PX,
                2 * _CURSOR_RADIUS_PX,
            )
            pad.update(self.box)

    def draw(self, painter: QPainter) -> None:
        if not self.box.isNull():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(self._pad.palette().highlight().color().name(), 1.5))
            painter.drawEllipse(self.box.adjusted(2, 2, -2, -2))
