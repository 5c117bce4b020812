"""A row of thumbnails: the takes of one set, and empty slots for those to come."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from sigcap.signature import Signature
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import Canvas, pen
from sigcap.ui.widgets.signature_view import draw_strokes

_GAP_PX = 8
_MAX_SLOT_WIDTH_PX = 150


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
        theme = colors()
        pitch = min((self.width() + _GAP_PX) / max(self._slots, 1), _MAX_SLOT_WIDTH_PX)
        for index in range(self._slots):
            box = QRectF(
                round(index * pitch) + 0.5, 0.5, int(pitch) - _GAP_PX - 1, self.height() - 1
            )
            taken, flagged = index < len(self.takes), index in self._flagged
            is_next = index == len(self.takes)
            painter.setPen(theme.warn if flagged else theme.accent if is_next else theme.line)
            painter.setBrush(QColor(theme.surface if taken else theme.window))
            painter.drawRoundedRect(box, 6, 6)
            painter.setPen(theme.warn if flagged else theme.muted)
            caption = f"{index + 1} !" if flagged else str(index + 1)
            painter.drawText(box.adjusted(6, 3, 0, 0), Qt.AlignmentFlag.AlignLeft, caption)
            if taken:
                painter.setPen(pen(theme.text))
                draw_strokes(painter, self.takes[index], box.adjusted(16, 8, -8, -6))
