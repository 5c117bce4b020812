"""A grid of takes, each with a badge if it has a finding, a note or was set aside."""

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

_TILE_SIZE = QSize(114, 64)
_INK_SIZE = QSize(98, 40)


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
        self.setMinimumHeight(_TILE_SIZE.height() + 8)
        self.setItemDelegate(_Tile(self))

    @property
    def current(self) -> ReviewedTake | None:
        return self.takes[self.currentRow()] if self.currentRow() >= 0 else None

    def display(self, takes: Sequence[ReviewedTake], current: int) -> None:
        with QSignalBlocker(self):
            self.clear()
            self.takes = takes
            self.addItems([f"{n}: {take.title} {_badge(take)}" for n, take in enumerate(takes, 1)])
            self.setCurrentRow(min(current, len(takes) - 1))
        self.currentRowChanged.emit(self.currentRow())


class _Tile(QStyledItemDelegate):
    def __init__(self, view: Thumbnails) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _TILE_SIZE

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
        painter.drawText(captions, Qt.AlignmentFlag.AlignLeft, str(index.row() + 1))
        painter.setPen(theme.warn if take.findings else theme.muted)
        painter.drawText(captions, Qt.AlignmentFlag.AlignRight, _badge(take))
        if take.signature is not None:
            ink = _ink_pixmap(take.signature, take.id, self._view.devicePixelRatioF())
            painter.drawPixmap(option.rect.x() + 10, option.rect.y() + 19, ink)
        painter.restore()


def _badge(take: ReviewedTake) -> str:
    if take.record and not take.counts:
        return f"✕ {take.record.status}"
    if take.has_open_query:
        return "? query"
    if take.findings:
        return "! warning"
    return "note" if take.record and take.record.note else ""


def _ink_pixmap(signature: Signature, take_id: str, pixel_ratio: float) -> QPixmap:
    """Cached, since a slow forgery has thousands of points and scrolling repaints them all."""
    color = colors().text
    key, pixmap = f"{take_id} {hash(signature.x.tobytes())} {color} {pixel_ratio}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = QPixmap(_INK_SIZE * pixel_ratio)
        pixmap.setDevicePixelRatio(pixel_ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(color))
            draw_strokes(
                painter, signature, QRectF(1, 1, _INK_SIZE.width() - 2, _INK_SIZE.height() - 2)
            )
        QPixmapCache.insert(key, pixmap)
    return pixmap
