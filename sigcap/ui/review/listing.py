"""The review's tables, which sort from the keyboard and say why they are empty."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent

from sigcap.ui.theme import colors
from sigcap.ui.widgets.table import Column, Row, Table

SORTING_KEYS = "S sorts by the next column, Shift+S reverses."


class Listing(Table[Row]):
    """`chosen` is emitted when the user moves to another row, and never for new rows or order."""

    chosen = Signal(object)

    def __init__(
        self, name: str, columns: Sequence[Column[Row]], key: Callable[[Row], str]
    ) -> None:
        super().__init__(name, columns, key)
        self.placeholder = ""
        self._announced: str | None = None
        self.verticalHeader().setDefaultSectionSize(26)
        self.selection_changed.connect(self._announce)

    def follow(self, key: str) -> None:
        """Move to a row that was chosen elsewhere."""
        self._announced = key
        if not self.select(key):
            self.clearSelection()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        header = self.horizontalHeader()
        section, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        if event.key() != Qt.Key.Key_S:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            header.setSortIndicator(max(section, 0), Qt.SortOrder(1 - order.value))
        else:
            header.setSortIndicator((section + 1) % header.count(), Qt.SortOrder.AscendingOrder)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(colors().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.placeholder)

    def _announce(self) -> None:
        row = self.selected
        if row is not None and self._key(row) != self._announced:
            self._announced = self._key(row)
            self.chosen.emit(row)
