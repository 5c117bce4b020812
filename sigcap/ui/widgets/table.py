"""A sortable, filterable table of plain rows that stays fluid with thousands of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from sigcap.ui.theme import colors

Row = TypeVar("Row")
Index = QModelIndex | QPersistentModelIndex
SORTING_KEYS = "S sorts by the next column, Shift+S reverses."
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Column(Generic[Row]):
    """Rows sort by `order`, or else by their text. An order of None sorts last."""

    title: str
    text: Callable[[Row], str]
    width: int = 90
    order: Callable[[Row], Any] | None = None


class _Model(QAbstractTableModel, Generic[Row]):
    def __init__(self, columns: Sequence[Column[Row]]) -> None:
        super().__init__()
        self.columns = columns
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return self.columns[index.column()].text(self.rows[index.row()])

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        wanted = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.columns[section].title if wanted else None


class TableView(QTableView, Generic[Row]):
    """`key` names a row, which keeps it selected when the rows are replaced or sorted."""

    selection_changed = Signal()
    chosen = Signal(object)  # The user has moved to this row. New rows or a new order do not count.

    def __init__(
        self, name: str, columns: Sequence[Column[Row]], key: Callable[[Row], str]
    ) -> None:
        super().__init__()
        self.placeholder = ""  # Why it is empty.
        self._key = key
        self._announced: str | None = None
        self._all: Sequence[Row] = ()
        self._keep: Callable[[Row], bool] = lambda row: True
        self._model = _Model(columns)
        self._model.setParent(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._arrange)
        for place, each in enumerate(columns):
            self.setColumnWidth(place, each.width)
        self.selectionModel().selectionChanged.connect(self.selection_changed)
        self.selection_changed.connect(self._announce)

    @property
    def rows(self) -> Sequence[Row]:
        """Those on show, in their order."""
        return self._model.rows

    @property
    def selected(self) -> Row | None:
        chosen = self.selectionModel().selectedRows()
        return self.rows[chosen[0].row()] if chosen else None

    def show_rows(self, rows: Sequence[Row]) -> None:
        self._all = rows
        self._arrange()

    def filter(self, keep: Callable[[Row], bool]) -> None:
        self._keep = keep
        self._arrange()

    def select(self, key: str) -> bool:
        keys = list(map(self._key, self.rows))
        if key in keys:
            self.selectRow(keys.index(key))
        return key in keys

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

    def _arrange(self) -> None:
        rows, header = list(filter(self._keep, self._all)), self.horizontalHeader()
        if header.sortIndicatorSection() >= 0:
            by = self._model.columns[header.sortIndicatorSection()]
            order = by.order or by.text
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
