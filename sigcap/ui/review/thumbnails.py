"""A grid of takes, each with a badge that says what was found in it or decided about it."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from sigcap.flows.review.takes import ReviewedTake
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import pen
from sigcap.ui.widgets.signature_view import ink_pixmap
from sigcap.ui.widgets.table import Index

_TILE_SIZE = QSize(114, 64)
_MIN_FITTED_SIZE = QSize(96, 48)  # Lets MCYT's 50 takes show at once on a laptop.
_AROUND_INK = QSize(16, 24)
_KEEP_SHAPE = Qt.AspectRatioMode.KeepAspectRatio


class Thumbnails(QListWidget):
    focused = Signal()

    def __init__(self) -> None:
        """The tiles are as large as lets all of them show. Only too many for that scroll."""
        super().__init__()
        self.tile_size = _TILE_SIZE
        self._seen_px = 0  # How far down the grid has been scrolled without passing over a row.
        self.setAccessibleName("Takes")
        self.takes: Sequence[ReviewedTake] = ()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setUniformItemSizes(True)
        self.setMinimumHeight(_TILE_SIZE.height() + 8)
        self.setItemDelegate(_Tile(self))
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def current(self) -> ReviewedTake | None:
        return self.takes[self.currentRow()] if self.currentRow() >= 0 else None

    @property
    def has_unseen(self) -> bool:
        """Whether some of these takes have never been in view."""
        return bool(self.takes) and self._seen_px < self.verticalScrollBar().maximum()

    def show_unseen(self) -> None:
        self.verticalScrollBar().setValue(self._seen_px + self._page_px)

    def mark_current(self, marked: bool) -> None:
        if item := self.currentItem():
            item.setSelected(marked)

    def display(self, takes: Sequence[ReviewedTake], current: int) -> None:
        is_same = [take.id for take in takes] == [take.id for take in self.takes]
        seen, place = (self._seen_px, self.verticalScrollBar().value()) if is_same else (0, 0)
        with QSignalBlocker(self):
            self.clear()
            self.takes = takes
            self.addItems([f"{take.number}: {take.title} {_badge(take)}" for take in takes])
            self._fit_tiles()
            self._seen_px = seen
            self.verticalScrollBar().setValue(place)
            self.setCurrentRow(min(current, len(takes) - 1))
        self.currentRowChanged.emit(self.currentRow())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_tiles()

    @property
    def _page_px(self) -> int:
        """A step that leaves a row in view, so that each row shows whole at some time."""
        row_px = self.tile_size.height()
        return max(self.viewport().height() - row_px, row_px)

    def _scrolled(self, place: int) -> None:
        if place <= self._seen_px + self._page_px:
            self._seen_px = max(self._seen_px, place)

    def _fit_tiles(self) -> None:
        scroll_bar = QSize(self.verticalScrollBar().sizeHint().width() + 2, 2)
        room = self.maximumViewportSize() - scroll_bar
        largest = _largest_tile(room, len(self.takes)) if self.takes else None
        self.tile_size = largest or _usual_tile(room)
        self.doItemsLayout()


def _usual_tile(room: QSize) -> QSize:
    """Widened so that a row of them fills the room."""
    columns = room.width() // _TILE_SIZE.width()
    return QSize(room.width() // columns, _TILE_SIZE.height()) if columns > 0 else _TILE_SIZE


def _largest_tile(room: QSize, count: int) -> QSize | None:
    """The largest of about the usual shape at which `count` fit, unless that is too small."""
    sizes = (
        QSize(room.width() // columns, room.height() // math.ceil(count / columns))
        for columns in range(1, max(room.width() // _MIN_FITTED_SIZE.width(), 1) + 1)
    )
    best = max(sizes, key=lambda size: _TILE_SIZE.scaled(size, _KEEP_SHAPE).width())
    height = min(best.height(), best.width())
    return QSize(best.width(), height) if height >= _MIN_FITTED_SIZE.height() else None


class _Tile(QStyledItemDelegate):
    def __init__(self, view: Thumbnails) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.tile_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, take = colors(), self._view.takes[index.row()]
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        box = QRectF(option.rect).adjusted(3.5, 3.5, -1.5, -1.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(theme.accent, 2) if selected else pen(theme.line))
        painter.setBrush(QColor(theme.accent_tint if selected else theme.surface))
        painter.drawRoundedRect(box, 6, 6)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        captions = box.adjusted(6, 2, -6, 0)
        painter.setPen(theme.muted)
        painter.drawText(captions, Qt.AlignmentFlag.AlignLeft, str(take.number))
        painter.setPen(theme.warn if take.findings else theme.muted)
        painter.drawText(captions, Qt.AlignmentFlag.AlignRight, _badge(take))
        if take.signature is not None:
            size = self._view.tile_size - _AROUND_INK
            ink = ink_pixmap(take.signature, colors().text, size, self._view.devicePixelRatioF())
            painter.setOpacity(1 if take.counts else 0.35)
            painter.drawPixmap(option.rect.x() + 10, option.rect.y() + 19, ink)
        painter.restore()


def _badge(take: ReviewedTake) -> str:
    if take.record and not take.counts:
        return f"✕ {take.record.status}"
    if take.record and take.record.approved:
        return "! ✓ approved" if take.findings else "✓ approved"
    if take.has_open_query:
        return "? query"
    if any(finding.redo for finding in take.findings):
        return "? doubtful"
    if take.findings:
        return "! warning"
    return "note" if take.record and take.record.note else ""
