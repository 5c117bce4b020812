"""A row of thumbnails: the takes of one set, and empty slots for those to come."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from sigcap.signature import Signature
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import Canvas, pen
from sigcap.ui.widgets.signature_view import draw_strokes

_GAP = 8
_MAX_WIDTH = 150


class TakeStrip(Canvas):
    def __init__(self) -> None:
        super().__init__("Takes")
        self.setFixedHeight(58)
        self.takes: Sequence[Signature] = ()
        self._slots = 0
        self._flagged: Collection[int] = ()

    def display(
        self, takes: Sequence[Signature], slots: int, flagged: Collection[int] = ()
    ) -> None:
        """`flagged` holds the indices of the takes to mark with a warning."""
        shown = list(takes), max(slots, len(takes)), list(flagged)
        if shown != (self.takes, self._slots, self._flagged):
            self.takes, self._slots, self._flagged = shown
            self.setAccessibleDescription(f"{len(takes)} of {slots} taken")
            self.update()

    def draw(self, painter: QPainter) -> None:
        shades = colors()
        pitch = min((self.width() + _GAP) / max(self._slots, 1), _MAX_WIDTH)
        for index in range(self._slots):
            box = QRectF(round(index * pitch) + 0.5, 0.5, int(pitch) - _GAP - 1, self.height() - 1)
            taken, flagged = index < len(self.takes), index in self._flagged
            is_next = index == len(self.takes)
            painter.setPen(shades.warn if flagged else shades.accent if is_next else shades.line)
            painter.setBrush(QColor(shades.surface if taken else shades.window))
            painter.drawRoundedRect(box, 6, 6)
            painter.setPen(shades.warn if flagged else shades.muted)
            caption = f"{index + 1} !" if flagged else str(index + 1)
            painter.drawText(box.adjusted(6, 3, 0, 0), Qt.AlignmentFlag.AlignLeft, caption)
            if taken:
                painter.setPen(pen(shades.text))
                draw_strokes(painter, self.takes[index], box.adjusted(16, 8, -8, -6))
