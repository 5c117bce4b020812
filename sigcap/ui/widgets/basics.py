"""Labels, buttons, cards and layouts in the app's style."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QAction,
    QFont,
    QFontMetrics,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QShortcut,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

TextStyle = Literal["body", "display", "title", "heading", "muted", "caption"]
Tone = Literal["plain", "good", "warn", "bad"]
STRETCH = None
LayoutPart = QWidget | QLayout | None
LayoutItem = LayoutPart | tuple[LayoutPart, int]  # With its stretch factor.

_MARKS: dict[Tone, str] = {"plain": "i", "good": "✓", "warn": "!", "bad": "✕"}


def label(text: str = "", role: TextStyle = "body", *, wrap: bool = False) -> QLabel:
    """A label that never takes its text for markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    return made


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)


def button(
    text: str, action: Callable[[], object], key: str = "", *, primary: bool = False
) -> QPushButton:
    """A button that shows its key. The key works while the button is visible and enabled."""
    made = QPushButton()
    made.setProperty("primary", primary)
    made.setProperty("key", key)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    if key:
        shortcut = QShortcut(made)
        names = ["Return", "Enter"] if key == "Enter" else [key]  # To Qt, Enter is the keypad's.
        shortcut.setKeys([QKeySequence(name) for name in names])
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(made.click)
    set_caption(made, text)
    return made


def set_caption(target: QPushButton, text: str) -> None:
    key = QKeySequence(target.property("key")).toString(QKeySequence.SequenceFormat.NativeText)
    target.setText(text.replace("&", "&&") + (f"  ({key})" if key else ""))
    target.setAccessibleName(text)


def add_action(menu: QMenu, text: str, action: Callable[[], object], key: str = "") -> QAction:
    made = menu.addAction(text)
    made.setShortcut(QKeySequence(key))
    made.triggered.connect(lambda: action())
    return made


def menu_button(text: str, menu: QMenu, key: str, *, primary: bool = False) -> QPushButton:
    def drop_down() -> None:
        menu.popup(made.mapToGlobal(made.rect().bottomLeft()))

    made = button(f"{text} ▾", drop_down, key, primary=primary)
    made.setAccessibleName(text)
    made.addActions(menu.actions())  # Their keys then work without opening the menu.
    return made


def row(*items: LayoutItem, spacing: int = 10) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing)


def column(*items: LayoutItem, spacing: int = 10) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing)


def keys_only(parent: QWidget) -> None:
    """Keep the focus off every button, so that Space ends a take whatever was clicked last."""
    for each in parent.findChildren(QPushButton):
        each.setFocusPolicy(Qt.FocusPolicy.NoFocus)


def panel(layout: QLayout) -> QWidget:
    """A plain widget around a layout, to show and hide as one."""
    made = QWidget()
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setWidget(content)
    return area


def _box(
    direction: QBoxLayout.Direction, items: tuple[LayoutItem, ...], spacing: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(stretch or 1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout


class Card(QFrame):
    """A raised surface holding a column of parts."""

    def __init__(self, *items: LayoutItem, spacing: int = 8) -> None:
        super().__init__()
        self.body = column(*items, spacing=spacing)
        self.body.setContentsMargins(14, 12, 14, 12)
        self.setLayout(self.body)


class Notice(QFrame):
    """A tinted message, with a mark that repeats its tone. It is hidden while it has no text."""

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self._mark = label(role="heading")
        self._text = label(wrap=True)
        layout = row(self._mark, (self._text, 1), *buttons)
        layout.setContentsMargins(12, 7, 10, 7)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return self._text.text()

    def say(self, text: str, tone: Tone = "plain") -> None:
        self._mark.setText(_MARKS[tone])
        self._text.setText(text)
        self.setAccessibleName(text)
        set_tone(self, tone)
        set_tone(self._mark, tone)
        self.setVisible(bool(text))


_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
_SMALLEST_PX = 11


class Line(QLabel):
    """One line, which ends in an ellipsis where there is no room for all of it."""

    def __init__(self, text: str = "", role: TextStyle = "body") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


class Prompt(Line):
    """Wraps in the room that it is given, in smaller type if it must."""

    def __init__(self) -> None:
        super().__init__(role="title")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def fitting_font(self) -> QFont:
        font = QFont(self.font())
        while font.pixelSize() > _SMALLEST_PX and not self.rect().contains(
            QFontMetrics(font).boundingRect(self.rect(), _WRAPPED, self.text())
        ):
            font.setPixelSize(font.pixelSize() - 1)
        return font

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.fitting_font())
            painter.drawText(self.rect(), _WRAPPED, self.text())
