"""Gives the signer a monitor or pen display of their own, while the operator keeps the console."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QScreen
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from sigcap.errors import SigcapError
from sigcap.ui.shell import fill_screen
from sigcap.ui.widgets.basics import button, column, label

_AWAY = "The signer's view is on the other monitor."


class SecondScreen(QWidget):
    """A full-screen window that borrows `content`, the pad or a panel around it, while open."""

    open_changed = Signal(bool)
    _monitors_changed = Signal()

    def __init__(self, content: QWidget) -> None:
        # The keys stay with the operator's window, whatever the signer touches.
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setWindowTitle("sigcap: the signer's view")
        self._content = content
        self._stand_in: QLabel | None = None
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
        return self._stand_in is not None

    def switch(self) -> QPushButton:
        """The button that opens and closes it, on show while there is another monitor."""

        def offer() -> None:
            made.setHidden(len(QGuiApplication.screens()) == 1)

        made = button("Other monitor", lambda: self.close() if self.is_open else self.open(), "M")
        self._monitors_changed.connect(offer)
        if len(QGuiApplication.screens()) == 1:
            made.hide()
        return made

    def echo(self, text: str) -> None:
        """Tell the operator what the signer is reading."""
        if self._stand_in:
            self._stand_in.setText(f"{_AWAY}\n\n{text}")

    def open(self) -> None:
        if self.is_open:
            return
        others = [each for each in QGuiApplication.screens() if each != self._content.screen()]
        if not others:
            raise SigcapError(
                "There is only one monitor: connect another and extend the desktop onto it."
            )
        stand_in = label(_AWAY, "heading", wrap=True)
        stand_in.setAlignment(Qt.AlignmentFlag.AlignCenter)
        stand_in.setSizePolicy(self._content.sizePolicy())
        _swap(self._content, stand_in)
        self._stand_in = stand_in
        self._layout.addWidget(self._content)
        fill_screen(self, others[0])
        stand_in.activateWindow()  # Not every platform heeds the flags above.
        self.open_changed.emit(True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._stand_in is not None:
            self._layout.removeWidget(self._content)
            _swap(self._stand_in, self._content)
            self._stand_in.deleteLater()
            self._stand_in = None
            self.open_changed.emit(False)

    def _monitor_removed(self, monitor: QScreen) -> None:
        self.close()


def _swap(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    layout = parent.layout() if parent else None
    assert layout is not None
    layout.replaceWidget(old, new)
    new.show()
