"""Shows the signer's view on a second monitor or pen display, apart from the operator's."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QScreen
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from sigcap.errors import SigcapError
from sigcap.ui.shell import fill_screen
from sigcap.ui.widgets.basics import button, column, label

_PLACEHOLDER_TEXT = "The signer's view is on the other monitor."


class SecondScreen(QWidget):
    """A full-screen window on the other monitor.

    While it is open, `content` (the pad, or a panel around it) moves into it, and a placeholder
    takes its place in the operator's window.
    """

    open_changed = Signal(bool)
    _monitors_changed = Signal()

    def __init__(self, content: QWidget) -> None:
        # Keyboard focus stays with the operator's window, whatever the signer touches.
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setWindowTitle("sigcap: the signer's view")
        self._content = content
        self._placeholder: QLabel | None = None
        content.destroyed.connect(self.deleteLater)
        self._layout = column()
        self._layout.setContentsMargins(18, 18, 18, 18)
        self.setLayout(self._layout)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.screenRemoved.connect(self._monitor_removed)
        app.screenRemoved.connect(self._monitors_changed)
        app.screenAdded.connect(self._monitors_changed)

    @property
    def is_open(self) -> bool:
        return self._placeholder is not None

    def toggle_button(self) -> QPushButton:
        """A button that opens and closes this window, visible while there is a second monitor."""

        def update_visibility() -> None:
            toggle.setHidden(len(QGuiApplication.screens()) == 1)

        toggle = button("Other monitor", self._toggle, "M")
        self._monitors_changed.connect(update_visibility)
        if len(QGuiApplication.screens()) == 1:
            toggle.hide()
        return toggle

    def show_prompt(self, text: str) -> None:
        """Repeat the signer's prompt on the placeholder, for the operator."""
        if self._placeholder:
            self._placeholder.setText(f"{_PLACEHOLDER_TEXT}\n\n{text}")

    def open(self) -> None:
        if self.is_open:
            return
        others = [
            screen for screen in QGuiApplication.screens() if screen != self._content.screen()
        ]
        if not others:
            raise SigcapError(
                "There is only one monitor: connect another and extend the desktop onto it."
            )
        placeholder = label(_PLACEHOLDER_TEXT, "heading", wrap=True)
        placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        placeholder.setSizePolicy(self._content.sizePolicy())
        _swap(self._content, placeholder)
        self._placeholder = placeholder
        self._layout.addWidget(self._content)
        fill_screen(self, others[0])
        placeholder.activateWindow()  # Not every platform honours the flags above.
        self.open_changed.emit(True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._placeholder is not None:
            self._layout.removeWidget(self._content)
            _swap(self._placeholder, self._content)
            self._placeholder.deleteLater()
            self._placeholder = None
            self.open_changed.emit(False)

    def _toggle(self) -> None:
        if self.is_open:
            self.close()
        else:
            self.open()

    def _monitor_removed(self, monitor: QScreen) -> None:
        self.close()


def _swap(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    layout = parent.layout() if parent else None
    assert layout is not None
    layout.replaceWidget(old, new)
    new.show()
