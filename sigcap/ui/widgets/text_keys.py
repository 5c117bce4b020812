"""Keeps a screen's shortcuts working while one of its text fields has the focus.

Qt lets a text field claim every key that it could edit with. On X11 those include Ctrl+D, E, K and
U, from Emacs. Here a field claims only the keys for the clipboard, selecting all and undoing. It
still receives the others wherever they are no shortcut.
"""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

_KEYS = QKeySequence.StandardKey
_EDITING_KEYS = _KEYS.Copy, _KEYS.Cut, _KEYS.Paste, _KEYS.SelectAll, _KEYS.Undo, _KEYS.Redo


class ShortcutsFirst(QObject):
    """Watches only the focused text field: a filter on the whole app would slow every pen event."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        with_control = event.modifiers() == Qt.KeyboardModifier.ControlModifier
        is_character = event.key() < Qt.Key.Key_Escape
        return with_control and is_character and not any(map(event.matches, _EDITING_KEYS))

    def _watch(self, _: QWidget | None, focused: QWidget | None) -> None:
        if focused and focused.inputMethodQuery(Qt.InputMethodQuery.ImSurroundingText) is not None:
            focused.installEventFilter(self)
