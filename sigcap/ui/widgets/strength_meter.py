"""A signature's strength, shown as a password's is: a bar that fills, a word and a number."""

from bisect import bisect
from collections.abc import Collection

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QPainter

from sigcap.engine.menagerie import Animal
from sigcap.engine.strength import WEAK_BELOW
from sigcap.phrases import joined, phrase
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import Canvas, pen
from sigcap.ui.widgets.scale_bar import draw_heading
from sigcap.ui.widgets.speech import say

# Strength is a rank among people and no mark out of 100, so the words compare with other people.
_WEAK, _STRONG = phrase("Weak"), phrase("Strong")
_WORDS = _WEAK, phrase("Below average"), phrase("Average"), _STRONG
_EDGES = WEAK_BELOW, 34.5, 65.5  # The first is the verdict's. The others lie between whole numbers.
_EXPLANATION = joined(
    phrase("How well this person's later signatures will stand apart from forgeries."),
    phrase("The number is how many of 100 people have a weaker signature."),
)
_BAR_Y_PX = 25
_MARGIN_PX = 4


class StrengthMeter(Canvas):
    """A bar from 0 to 100, notched where the word changes. Its name and reading are above it."""

    def __init__(self) -> None:
        super().__init__(phrase("Strength"))
        self.setFixedHeight(31)
        self.setMinimumWidth(160)
        self.setToolTip(_EXPLANATION)
        self.show_strength(None)

    def show_strength(self, value: float | None, animals: Collection[Animal] = ()) -> None:
        """Show a strength from 0 to 100, or with None that it is not known yet.

        A Goat or a Lamb is never called strong, which would gainsay the animal beside it.
        """
        self.value = value
        self.word = None if value is None else _WORDS[bisect(_EDGES, value)]
        if self.word == _STRONG and (Animal.GOAT in animals or Animal.LAMB in animals):
            self.word = None
        if value is None:
            self.reading = phrase("needs five signatures")
        else:
            number = phrase("{value:.0f} of 100", value=value)
            self.reading = joined(self.word or "", number, separator=", ")
        self.setAccessibleDescription(say(self, self.reading))
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        self.setToolTip(say(self, _EXPLANATION))

    def draw(self, painter: QPainter) -> None:
        theme = colors()
        painter.setPen(pen(theme.line, 7))
        painter.drawLine(self._point(0), self._point(100))
        if self.value is not None:
            fills: dict[str | None, str] = {_WEAK: theme.bad, _STRONG: theme.good}
            fill = fills.get(self.word, theme.accent)
            painter.setPen(pen(fill, 7))
            painter.drawLine(self._point(0), self._point(max(self.value, 0.1)))
        notch = pen(theme.surface, 2)
        notch.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.setPen(notch)
        for edge in _EDGES:
            painter.drawLine(self._point(edge) - QPointF(0, 4), self._point(edge) + QPointF(0, 4))
        draw_heading(painter, self, self.reading, known=self.value is not None)

    def _point(self, value: float) -> QPointF:
        return QPointF(_MARGIN_PX + value / 100 * (self.width() - 2 * _MARGIN_PX), _BAR_Y_PX)
