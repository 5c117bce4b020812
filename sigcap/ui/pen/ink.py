"""The pad's picture. Each sample adds one short line, so a long take costs no more than a short."""

from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from sigcap.capture.recorder import seconds_between
from sigcap.capture.samples import Sample, Samples
from sigcap.ui.widgets.canvas import pen

_THINNEST, _THICKEST = 0.9, 4.2
_PLAIN_PRESSURE = 0.4  # What a device without pressure looks like.
_MAX_HOVER_STEP_S = 0.1


class InkLayer:
    def __init__(
        self, pad: QWidget, to_pad: QTransform, backdrop: Callable[[QPainter], None]
    ) -> None:
        self._to_pad = to_pad
        palette = pad.palette()
        self._ink = pen(palette.text().color().name(), _THINNEST)
        self._hover = pen(palette.highlight().color().name(), 1.0, alpha=0.22)
        self.picture = QPixmap(pad.size() * pad.devicePixelRatio())
        self.picture.setDevicePixelRatio(pad.devicePixelRatio())
        self.picture.fill(palette.window().color())
        with self._painter() as painter:
            backdrop(painter)

    def add(self, previous: Sample, sample: Sample) -> QRect:
        """Draw the move to `sample`, and give the part of the picture that changed."""
        with self._painter() as painter:
            changed = self._draw_move(painter, previous, sample)
        return changed.adjusted(-_THICKEST, -_THICKEST, _THICKEST, _THICKEST).toAlignedRect()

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
            weight = sample.pressure or _PLAIN_PRESSURE
            self._ink.setWidthF(_THINNEST + (_THICKEST - _THINNEST) * weight)
            painter.setPen(self._ink)
            if previous.contact and not sample.entered and start != end:
                painter.drawLine(start, end)
            else:
                painter.drawPoint(end)
        elif seconds_between(previous, sample) < _MAX_HOVER_STEP_S:
            painter.setPen(self._hover)
            painter.drawLine(start, end)
        return QRectF(start, end).normalized()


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
