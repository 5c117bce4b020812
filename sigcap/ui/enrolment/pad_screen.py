"""What the enrolment check's screen shares with the one that checks against an enrolment."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from sigcap.languages import Language
from sigcap.ui.enrolment.pad_page import PadPage
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.widgets.dialogs import Dialog

_PEN_POLL_MS = 250  # No signal says that a take was given up rather than finished.


class PadScreen(Screen):
    """Shows a page for signing, and then one with the outcome.

    A subclass calls `lay_out`, connects `timeout` and `pen_poll`, and runs them from `draw`.
    """

    full_screen = True

    def __init__(self, shell: Shell, title: str, timeout_ms: int) -> None:
        super().__init__(shell, title)
        self.pages = QStackedWidget()
        self.timeout = QTimer(self, interval=timeout_ms)
        self.pen_poll = QTimer(self, interval=_PEN_POLL_MS)
        self._is_in_front = False

    def lay_out(self, signing: PadPage, outcome: QWidget, language: Language) -> None:
        self._pad = signing.pad
        self.pages.addWidget(signing)
        self.pages.addWidget(outcome)
        self.body.addWidget(self.pages, 1)
        self.offer_languages()
        self.speak(language)

    def draw(self) -> None:
        """Show the flow as it stands."""
        raise NotImplementedError

    def refresh(self) -> None:
        if self._is_in_front:  # A job's late answer must not arm the pad behind a dialog.
            self.draw()

    def entered(self) -> None:
        self._is_in_front = True
        self.refresh()

    def left(self) -> None:
        self._is_in_front = False
        self._pad.disarm()
        self.timeout.stop()
        self.pen_poll.stop()

    def confirm_loss(self, then: Callable[[], object], *parts: QWidget) -> Dialog | None:
        """The pad is disarmed for as long as the question stands."""
        if dialog := super().confirm_loss(then, *parts):
            self.left()
            dialog.finished.connect(self._resume)
        return dialog

    def _resume(self) -> None:
        if self.is_open:
            self.entered()
