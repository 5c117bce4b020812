"""Labels, buttons, cards and layouts in the app's style."""

import re
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QSize, Qt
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

from sigcap.flows.messages import Tone
from sigcap.phrases import Phrase, phrase
from sigcap.ui.widgets.double_press import end_step
from sigcap.ui.widgets.speech import is_language_change, say

TextStyle = Literal["body", "display", "title", "heading", "reading", "muted", "caption"]

STRETCH = None  # In a `row` or `column`: empty space that grows.
LayoutPart = QWidget | QLayout | None
LayoutItem = LayoutPart | tuple[LayoutPart, int]  # With its stretch factor.

_TONE_SYMBOLS: dict[Tone, str] = {"plain": "i", "good": "✓", "warn": "!", "bad": "✕"}
_MIN_FONT_PX = 9
_PROGRESS = re.compile(r"\d+ \S{1,3} \d+")  # Such as "2 of 5", which no line should break.
_KEY_NAMES = {"Space": phrase("Space"), "Enter": phrase("Enter"), "Esc": phrase("Esc")}


class TextLabel(QLabel):
    """A label whose text is never read as HTML, and whose phrases follow the screen's language."""

    def __init__(self, text: str = "", role: TextStyle = "body") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)

    def setText(self, text: str) -> None:
        self.given = text
        super().setText(say(self, text))

    def clear(self) -> None:
        self.setText("")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_language_change(event):
            self.setText(self.given)


class _Button(QPushButton):
    caption = ""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_language_change(event) and isinstance(self.caption, Phrase):
            set_caption(self, self.caption)


def label(text: str = "", role: TextStyle = "body", *, wrap: bool = False) -> QLabel:
    widget = TextLabel(text, role)
    widget.setWordWrap(wrap)
    return widget


def set_tone(widget: QWidget, tone: Tone) -> None:
    """Colour a widget as good, a warning or bad, through the style sheet."""
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)


def button(
    text: str, action: Callable[[], object], key: str = "", *, primary: bool = False
) -> QPushButton:
    """A button that shows its shortcut `key`, which works while it is visible and enabled.

    One that is `primary`, or on Enter, ends a step, and so ignores the second of a double press.
    """
    widget = _Button()
    widget.setProperty("primary", primary)
    widget.setProperty("key", key)
    widget.setAutoDefault(False)
    ends_step = primary or key == "Enter"
    widget.clicked.connect(lambda: end_step(action) if ends_step else action())
    if key:
        shortcut = QShortcut(widget)
        names = ["Return", "Enter"] if key == "Enter" else [key]  # Qt's Enter is the keypad's.
        shortcut.setKeys([QKeySequence(name) for name in names])
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(widget.click)
    set_caption(widget, text)
    return widget


def set_caption(target: QPushButton, text: str) -> None:
    """Change the text of a `button`, keeping its shortcut on show."""
    key = QKeySequence(target.property("key")).toString(QKeySequence.SequenceFormat.NativeText)
    if isinstance(target, _Button):
        target.caption = text
    if isinstance(text, Phrase):
        text, key = say(target, text), say(target, _KEY_NAMES.get(key, key))
    target.setText(text.replace("&", "&&") + (f"  ({key})" if key else ""))
    target.setAccessibleName(text)


def add_action(menu: QMenu, text: str, action: Callable[[], object], key: str = "") -> QAction:
    entry = menu.addAction(text)
    entry.setShortcut(QKeySequence(key))
    entry.triggered.connect(lambda: action())
    return entry


def menu_button(text: str, menu: QMenu, key: str, *, primary: bool = False) -> QPushButton:
    """A `button` that drops down a menu."""

    def drop_down() -> None:
        menu.popup(widget.mapToGlobal(widget.rect().bottomLeft()))

    widget = button(f"{text} ▾", drop_down, key, primary=primary)
    widget.setAccessibleName(text)
    widget.addActions(menu.actions())  # Their shortcuts then work without opening the menu.
    return widget


def row(*items: LayoutItem, spacing: int = 10) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing)


def column(*items: LayoutItem, spacing: int = 10) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing)


def keep_focus_off_buttons(parent: QWidget) -> None:
    """Let no button in `parent` take the focus, so that Space ends a take whatever was clicked."""
    for child in parent.findChildren(QPushButton):
        child.setFocusPolicy(Qt.FocusPolicy.NoFocus)


def panel(layout: QLayout) -> QWidget:
    """A plain widget around a layout, to show and hide as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget, name: str) -> QScrollArea:
    """`content` in an area that scrolls vertically, and that screen readers call `name`."""
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setWidget(content)
    return area


class Card(QFrame):
    """A rounded box around a column of items."""

    def __init__(self, *items: LayoutItem, spacing: int = 8) -> None:
        super().__init__()
        self.body = column(*items, spacing=spacing)
        self.body.setContentsMargins(14, 12, 14, 12)
        self.setLayout(self.body)


class Notice(QFrame):
    """A tinted message, with a symbol so that colour is not the only signal. Hidden while empty."""

    def __init__(self, *buttons: QWidget, fitted: bool = False) -> None:
        """A `fitted` notice makes do with the size that it is given, however long its text."""
        super().__init__()
        self._symbol = label(role="heading")
        self._text = FittedLabel() if fitted else label(wrap=True)
        self._text.setMinimumWidth(1)  # A long path must not widen the screen.
        layout = row(self._symbol, (self._text, 1), *buttons)
        margin = 3 if fitted else 7
        layout.setContentsMargins(12, margin, 10, margin)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return self._text.text()

    def height_wanted(self, width: int) -> int:
        """The height at which all of the text shows at its full size."""
        if not isinstance(self._text, FittedLabel):
            return self.heightForWidth(width)
        for_text = width - self.minimumSizeHint().width() - 20
        return max(self._text.height_wanted(for_text) + 14, self.minimumSizeHint().height())

    def say(self, text: str, tone: Tone = "plain") -> None:
        self._symbol.setText(_TONE_SYMBOLS[tone])
        self._text.setText(text)
        self.setAccessibleName(self.text())
        set_tone(self, tone)
        set_tone(self._symbol, tone)
        self.setVisible(bool(text))


class ElidedLabel(TextLabel):
    """A one-line label that ends in an ellipsis if its text does not fit."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


class FittedLabel(ElidedLabel):
    """Text that wraps, and shrinks its font to the room it is given. It never moves a layout."""

    def __init__(
        self, role: TextStyle = "body", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignVCenter
    ) -> None:
        super().__init__(role=role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAlignment(align)
        self.wrapping = Qt.TextFlag.TextWordWrap
        self._largest_px: int | None = None

    def set_largest(self, pixels: float) -> None:
        """Start from this font size, not the role's."""
        self._largest_px = round(pixels)
        self.update()

    def height_wanted(self, width: int) -> int:
        """The height at which the font need not shrink."""
        return self._size_in(self._largest_font(), width).height()

    def fitting_font(self) -> QFont:
        font = self._largest_font()
        while font.pixelSize() > _MIN_FONT_PX:
            size = self._size_in(font, self.width())
            if size.width() <= self.width() and size.height() <= self.height():
                break
            font.setPixelSize(font.pixelSize() - 1)
        return font

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.fitting_font())
            painter.drawText(self.rect(), self.alignment() | self.wrapping, self._shown())

    def _largest_font(self) -> QFont:
        self.ensurePolished()
        font = QFont(self.font())
        if self._largest_px:
            font.setPixelSize(self._largest_px)
        return font

    def _size_in(self, font: QFont, width: int) -> QSize:
        metrics = QFontMetrics(font)
        return metrics.boundingRect(0, 0, width, 0, self.wrapping, self._shown()).size()

    def _shown(self) -> str:
        return _PROGRESS.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), self.text())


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
