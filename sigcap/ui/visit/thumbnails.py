"""A visit's takes as a row of thumbnails, followed by the empty slots of the current set."""

from collections.abc import Sequence
from enum import Enum

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)

from sigcap.findings import faults
from sigcap.flows.visit import Visit
from sigcap.flows.visit_state import Phase
from sigcap.flows.visit_words import take_name
from sigcap.study.records import Status, TakeRecord
from sigcap.ui.theme import colors
from sigcap.ui.widgets.canvas import SMALL_FONT_PX, Canvas, pen
from sigcap.ui.widgets.signature_view import ink_pixmap

_GAP_PX = 6
_ASPECT = 1.5
_SCROLL_BAR_PX = 6
_Align = Qt.AlignmentFlag


class Mark(Enum):
    """Each value is a symbol and a colour of the theme."""

    NONE = "", "muted"
    NOTE = "i", "muted"
    QUESTION = "?", "warn"
    FAULT = "✕", "bad"


def mark_of(take: TakeRecord) -> Mark:
    if take.awaits_answer:
        return Mark.QUESTION
    if not take.counts and faults(take.findings):
        return Mark.FAULT
    return Mark.NOTE if take.findings and take.status is Status.KEPT else Mark.NONE


class VisitThumbnails(Canvas):
    """It scrolls by whole thumbnails, with the wheel and to follow the selection."""

    clicked = Signal(str)  # A take's id.

    def __init__(self, visit: Visit) -> None:
        super().__init__("Takes")
        self._visit = visit
        self.takes: Sequence[TakeRecord] = ()
        self.slots: Sequence[str] = ()  # Their captions.
        self._selected: int | None = None
        self._first = 0

    @property
    def in_view(self) -> range:
        """The places that are drawn, counting takes and then slots."""
        return range(self._first, min(self._first + self._room(), self._count()))

    def refresh(self) -> None:
        visit, step, chosen = self._visit, self._visit.step, self._visit.selected
        takes, slots = visit.shown_takes, []
        if step and visit.phase is not Phase.WAITING:
            slots = [f"{number} of {step.total}" for number in range(step.number, step.total + 1)]
        selected = next((place for place, take in enumerate(takes) if take is chosen), None)
        if (takes, slots, selected) != (self.takes, self.slots, self._selected):
            self.takes, self.slots, self._selected = takes, slots, selected
            self.setAccessibleDescription(take_name(chosen, visit) if chosen else "")
            self._follow_selection()

    def prepare(self, take_id: str) -> None:
        """Draw the ink of a take that is about to be saved."""
        self._ink(take_id, counts=self._visit.phase is Phase.SIGNING)

    def box_of(self, place: int) -> QRectF:
        pitch = (self.width() + _GAP_PX) // self._room()
        left = (place - self._first) * pitch
        return QRectF(left + 1, 1, pitch - _GAP_PX - 2, self.height() - _SCROLL_BAR_PX - 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow_selection()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if turn := event.angleDelta().x() or event.angleDelta().y():
            self._scroll_to(self._first + (-1 if turn > 0 else 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for place in self.in_view:
            if place < len(self.takes) and self.box_of(place).contains(event.position()):
                self.clicked.emit(self.takes[place].id)
                return

    def draw(self, painter: QPainter) -> None:
        painter.setFont(self._font())
        for place in self.in_view:
            if place < len(self.takes):
                self._draw_take(painter, place)
            else:
                self._draw_slot(painter, place)
        if self._count() > self._room():
            each = self.width() / self._count()
            bar = QRectF(self._first * each, self.height() - 3, self._room() * each, 3)
            painter.fillRect(bar, QColor(colors().line))

    def _font(self) -> QFont:
        font = self.font()
        font.setPixelSize(max(SMALL_FONT_PX, self.height() // 8))
        return font

    def _ink_box(self, place: int) -> QRectF:
        return self.box_of(place).adjusted(6, QFontMetrics(self._font()).height() + 3, -6, -3)

    def _count(self) -> int:
        return len(self.takes) + len(self.slots)

    def _room(self) -> int:
        return max(1, int(self.width() / (self.height() * _ASPECT)))

    def _follow_selection(self) -> None:
        """With the latest take, show the slots after it. Otherwise move as little as possible."""
        last = len(self.takes) - 1
        place = last if self._selected is None else self._selected
        self._scroll_to(min(self._count() if place == last else self._first, place))
        if place >= self.in_view.stop:
            self._scroll_to(place - self._room() + 1)

    def _scroll_to(self, first: int) -> None:
        self._first = max(0, min(first, self._count() - self._room()))
        self.update()

    def _draw_slot(self, painter: QPainter, place: int) -> None:
        theme, box = colors(), self.box_of(place)
        is_next = place == len(self.takes) and self._visit.phase is Phase.SIGNING
        painter.setPen(pen(theme.accent if is_next else theme.line, style=Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 6, 6)
        painter.setPen(theme.muted)
        painter.drawText(box, _Align.AlignCenter, self.slots[place - len(self.takes)])

    def _draw_take(self, painter: QPainter, place: int) -> None:
        theme, box, take = colors(), self.box_of(place), self.takes[place]
        mark = mark_of(take)
        symbol, color_name = mark.value
        color, is_grave = getattr(theme, color_name), mark in (Mark.QUESTION, Mark.FAULT)
        fill = theme.surface if take.counts else theme.window
        selected = place == self._selected
        painter.setPen(pen(theme.accent, 2) if selected else pen(color if is_grave else theme.line))
        painter.setBrush(QColor(getattr(theme, f"{color_name}_tint") if is_grave else fill))
        painter.drawRoundedRect(box, 6, 6)
        line = painter.fontMetrics().height()
        painter.setPen(theme.text if selected else theme.muted)
        painter.drawText(box.adjusted(6, 2, 0, 0), _Align.AlignLeft, take_name(take, self._visit))
        painter.drawPixmap(self._ink_box(place).topLeft(), self._ink(take.id, counts=take.counts))
        if symbol:
            badge = QRectF(box.right() - line - 4, box.top() + 3, line + 1, line + 1)
            painter.setPen(pen(color))
            painter.setBrush(QColor(color if is_grave else fill))
            painter.drawEllipse(badge)
            painter.setPen(theme.surface if is_grave else color)
            painter.drawText(badge, _Align.AlignCenter, symbol)

    def _ink(self, take_id: str, *, counts: bool) -> QPixmap:
        color, size = colors().text if counts else colors().muted, self._ink_box(0).size().toSize()
        signature = self._visit.live.signature(take_id)
        return ink_pixmap(signature, color, size, self.devicePixelRatioF())
