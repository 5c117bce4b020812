"""A grid of takes, each marked in words or signs for what was found in it."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QPixmapCache
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from sigcap.flows.review.takes import ReviewedTake
from sigcap.signature import Signature
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import pen
from sigcap.ui.widgets.signature_view import draw_strokes
from sigcap.ui.widgets.table import Index

_CELL = QSize(114, 64)
_INK = QSize(98, 40)


def _mark(take: ReviewedTake) -> str:
    if take.record and not take.counts:
        return f"✕ {take.record.status}"
    if take.has_open_query:
        return "? query"
    return "! warning" if take.findings else "note" if take.record and take.record.note else ""


class Thumbnails(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Takes")
        self.takes: Sequence[ReviewedTake] = ()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setUniformItemSizes(True)
        self.setMinimumHeight(_CELL.height() + 8)
        self.setItemDelegate(_Tile(self))

    @property
    def current(self) -> ReviewedTake | None:
        return self.takes[self.currentRow()] if self.currentRow() >= 0 else None

    def display(self, takes: Sequence[ReviewedTake], current: int) -> None:
        with QSignalBlocker(self):
            self.clear()
            self.takes = takes
            self.addItems([f"{n}: {take.title} {_mark(take)}" for n, take in enumerate(takes, 1)])
            self.setCurrentRow(min(current, len(takes) - 1))
        self.currentRowChanged.emit(self.currentRow())


class _Tile(QStyledItemDelegate):
    def __init__(self, view: Thumbnails) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        shades, take = colors(), self._view.takes[index.row()]
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        box = QRectF(option.rect).adjusted(3.5, 3.5, -1.5, -1.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(shades.accent, 2) if selected else pen(shades.line))
        painter.setBrush(QColor(shades.accent_tint if selected else shades.surface))
        painter.drawRoundedRect(box, 6, 6)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        captions = box.adjusted(6, 2, -6, 0)
        painter.setPen(shades.muted)
        painter.drawText(captions, Qt.AlignmentFlag.AlignLeft, str(index.row() + 1))
        painter.setPen(shades.warn if take.findings else shades.muted)
        painter.drawText(captions, Qt.AlignmentFlag.AlignRight, _mark(take))
        if take.signature is not None:
            ink = _ink(take.signature, take.id, self._view.devicePixelRatioF())
            painter.drawPixmap(option.rect.x() + 10, option.rect.y() + 19, ink)
        painter.restore()


def _ink(signature: Signature, take_id: str, ratio: float) -> QPixmap:
    """Cached, since a slow forgery has thousands of points and scrolling repaints them all."""
    color = colors().text
    key, pixmap = f"{take_id} {hash(signature.x.tobytes())} {color} {ratio}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = QPixmap(_INK * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(color))
            draw_strokes(painter, signature, QRectF(1, 1, _INK.width() - 2, _INK.height() - 2))
        QPixmapCache.insert(key, pixmap)
    return pixmap
