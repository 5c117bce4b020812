"""What all screens share: a header with the way back, and the shell's services."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import shiboken6
from PySide6.QtWidgets import QWidget

from sigcap.flows.background import Result
from sigcap.ui.widgets.basics import STRETCH, button, column, row
from sigcap.ui.widgets.text import Line

if TYPE_CHECKING:
    from sigcap.ui.shell import Shell


class Screen(QWidget):
    """Subclasses fill `body`, and may add to `header`, whose end is on the right."""

    full_screen = False

    def __init__(self, shell: "Shell", title: str) -> None:
        super().__init__()
        self.shell = shell
        self.back_button = button("Back", self.go_back, "Esc")
        self.title = Line(title, "title")
        self.header = row(self.back_button, self.title, STRETCH, spacing=14)
        self.body = column(spacing=12)
        layout = column(self.header, (self.body, 1), spacing=12)
        layout.setContentsMargins(18, 14, 18, 16)
        self.setLayout(layout)
        self.setAccessibleName(title)

    def run(self, job: Callable[[], Result], then: Callable[[Result], None]) -> None:
        """A Runner on the live engine. A result that outlives the screen is dropped."""
        self.shell.engine.run(job, lambda result: then(result) if self.is_open else None)

    @property
    def is_open(self) -> bool:
        return shiboken6.isValid(self) and self in self.shell.screens

    def go_back(self) -> None:
        self.shell.pop()

    def entered(self) -> None:
        """The screen has come to the front, for the first time or again."""

    def left(self) -> None:
        """The screen is no longer in front: it was covered or is about to close."""

    def may_close(self) -> bool:
        """Return False, having said why, where closing would lose something."""
        return True

    def closed(self) -> None:
        """The screen is gone for good."""
