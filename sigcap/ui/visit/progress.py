"""The whole visit as a row of marks, one a take: discs are signatures, squares forgeries."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from sigcap.study.records import Role
from sigcap.study.schedule import SetProgress
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import Canvas

_MAX_PITCH = 12.0


class ProgressMarks(Canvas):
    def __init__(self) -> None:
        super().__init__("Progress of the visit")
        self.setMinimumSize(120, 16)
        self._sets: Sequence[SetProgress] = ()

    def display(self, sets: Sequence[SetProgress]) -> None:
        self._sets = sets
        done, total = sum(part.done for part in sets), sum(part.total for part in sets)
        self.setAccessibleDescription(f"{done} of {total} takes")
        self.update()

    def draw(self, painter: QPainter) -> None:
        shades = colors()
        places = sum(part.total + 1 for part in self._sets) or 1
        pitch = min(self.width() / places, _MAX_PITCH)
        left, size = (self.width() - pitch * (places - 1)) / 2, pitch * 0.66
        for part in self._sets:
            for take in range(part.total):
                box = QRectF(left + take * pitch, (self.height() - size) / 2, size, size)
                done = take < part.done
                painter.setPen(shades.accent if done else shades.muted)
                painter.setBrush(QColor(shades.accent) if done else Qt.BrushStyle.NoBrush)
                if not done and take < part.done + part.skipped:
                    painter.drawLine(QLineF(box.bottomLeft(), box.topRight()))
                elif part.role is Role.GENUINE:
                    painter.drawEllipse(box)
                else:
                    painter.drawRect(box)
            left += (part.total + 1) * pitch
