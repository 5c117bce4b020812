"""The results of the tablet check: a line for each, with its advice beneath."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from sigcap.capture.health import Grade, Reading
from sigcap.ui.widgets.basics import Tone, label, set_tone

_GRADE_MARKS: dict[Grade, tuple[str, Tone]] = {
    Grade.GOOD: ("✓", "good"),
    Grade.LIMITED: ("!", "warn"),
    Grade.FAILED: ("✕", "bad"),
}


class Readings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Results")
        self._grid = QGridLayout(self)
        self._grid.setVerticalSpacing(5)
        self._grid.setHorizontalSpacing(10)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnMinimumWidth(0, 14)
        self._grid.setColumnStretch(2, 1)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)

    def display(self, readings: Sequence[Reading], awaited: Sequence[str]) -> None:
        for old in self.findChildren(QLabel):
            old.setParent(None)
        for number, reading in enumerate(readings):
            sign, tone = _GRADE_MARKS[reading.grade]
            mark = label(sign, "heading")
            mark.setAccessibleName(reading.grade)
            set_tone(mark, tone)
            cells = mark, label(reading.topic, "muted"), label(reading.value, wrap=True)
            for column, cell in enumerate(cells):
                self._grid.addWidget(cell, 2 * number, column)
            if reading.advice:
                advice = label(reading.advice, "caption", wrap=True)
                advice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                self._grid.addWidget(advice, 2 * number + 1, 1, 1, 2)
        for number, topic in enumerate(awaited, len(readings)):
            for column, text in enumerate(("·", topic, "Not measured yet")):
                self._grid.addWidget(label(text, "muted"), 2 * number, column)
