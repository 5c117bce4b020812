"""A sortable, filterable table that stays fast with thousands of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from sigcap.ui.theme import colors
from sigcap.ui.widgets.speech import say

Row = TypeVar("Row")
Index = QModelIndex | QPersistentModelIndex
SORTING_KEYS = "S sorts by the next column, Shift+S reverses."
_ROOT = QModelIndex()
_ROW_HEIGHT_PX = 28
_ROW_PADDING_PX = 8
_CELL_PADDING_PX = 18  # Left and right together: the style sheet's, and Qt's own margins.


@dataclass(frozen=True)
class Column(Generic[Row]):
    """A column. Rows sort by `order` if given, else by `text`. Rows whose order is None go last.

    It grows to show a longer text, up to twice its `width`, while the last column has room.
    """

    title: str
    text: Callable[[Row], str]
    width: int = 90
    order: Callable[[Row], Any] | None = None


class TableView(QTableView, Generic[Row]):
    """A table of any objects. `key` identifies a row, so it stays selected when rows change."""

    selection_changed = Signal()
    chosen = Signal(object)  # The row that the user moved to. Not emitted by sorting or refilling.

    def __init__(
        self,
        name: str,
        columns: Sequence[Column[Row]],
        key: Callable[[Row], str],
        *,
        wraps: bool = False,
    ) -> None:
        """If it `wraps`, a row grows to show all of its text."""
        super().__init__()
        self.placeholder = ""  # Shown while there are no rows.
        self._key = key
        self._chosen_key: str | None = None
        self._all_rows: Sequence[Row] = ()
        self._keep: Callable[[Row], bool] = lambda row: True
        self._model = _RowModel(columns, self)
        self._widths_needed = [column.width for column in columns[:-1]]  # The last one stretches.
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(wraps)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT_PX)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setResizeContentsPrecision(0)  # Size hints measure only the rows in view.
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._filter_and_sort)
        for index, column in enumerate(columns):
            self.setColumnWidth(index, column.width)
        self.selectionModel().selectionChanged.connect(self.selection_changed)
        self.selection_changed.connect(self._emit_chosen)

    @property
    def rows(self) -> Sequence[Row]:
        """The rows that pass the filter, in the order shown."""
        return self._model.rows

    @property
    def selected(self) -> Row | None:
        chosen = self.selectionModel().selectedRows()
        return self.rows[chosen[0].row()] if chosen else None

    def show_rows(self, rows: Sequence[Row]) -> None:
        self._all_rows = rows
        self._filter_and_sort()

    def filter(self, keep: Callable[[Row], bool]) -> None:
        self._keep = keep
        self._filter_and_sort()

    def select(self, key: str) -> bool:
        """Select the row with this key, and return whether there is one."""
        keys = list(map(self._key, self.rows))
        if key in keys:
            self.selectRow(keys.index(key))
        return key in keys

    def select_silently(self, key: str) -> None:
        """Select a row that was chosen elsewhere, without emitting `chosen`."""
        self._chosen_key = key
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
        self._widen_columns()
        if self.wordWrap():
            self._fit_rows_in_view()
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(colors().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.placeholder)

    def _widen_columns(self) -> None:
        """Only for a longer text than any before, so that a user may still narrow a column."""
        *columns, last = self._model.columns
        for index, column in enumerate(columns):
            spare = self.viewport().width() - self.columnViewportPosition(len(columns)) - last.width
            now = self.columnWidth(index)
            needed = min(self.sizeHintForColumn(index), 2 * column.width)
            if needed > self._widths_needed[index] and needed - now <= spare:
                self._widths_needed[index] = needed
                self.setColumnWidth(index, max(needed, now))

    def _fit_rows_in_view(self) -> None:
        """Only those, since measuring thousands of rows would stall the window."""
        for row in range(max(self.rowAt(0), 0), len(self.rows)):
            if self.rowViewportPosition(row) > self.viewport().height():
                break
            height = max(self._text_height(row, each) for each in range(self._model.columnCount()))
            self.setRowHeight(row, max(height + _ROW_PADDING_PX, _ROW_HEIGHT_PX))

    def _text_height(self, row: int, column: int) -> int:
        """Qt's own size hint forgets the style sheet's padding, and so comes a line short."""
        room = QRect(0, 0, self.columnWidth(column) - _CELL_PADDING_PX, 0)
        text = self._model.index(row, column).data()
        return self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()

    def _emit_chosen(self) -> None:
        row = self.selected
        if row is not None and self._key(row) != self._chosen_key:
            self._chosen_key = self._key(row)
            self.chosen.emit(row)

    def _filter_and_sort(self) -> None:
        rows, header = list(filter(self._keep, self._all_rows)), self.horizontalHeader()
        if header.sortIndicatorSection() >= 0:
            column = self._model.columns[header.sortIndicatorSection()]
            order = column.order or column.text
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            known = [row for row in rows if order(row) is not None]
            unknown = [row for row in rows if order(row) is None]
            rows = sorted(known, key=order, reverse=descending) + unknown
        selected = self.selected
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        if selected is None or not self.select(self._key(selected)):
            self.selection_changed.emit()


class _RowModel(QAbstractTableModel, Generic[Row]):
    def __init__(self, columns: Sequence[Column[Row]], view: QTableView) -> None:
        super().__init__(view)
        self.columns, self._view = columns, view
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return say(self._view, self.columns[index.column()].text(self.rows[index.row()]))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        wanted = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return say(self._view, self.columns[section].title) if wanted else None
