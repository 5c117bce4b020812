"""Every setting of a protocol on pages, above what they add up to."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from sigcap.errors import SigcapError
from sigcap.flows.protocol_form import ProtocolForm
from sigcap.log import explain
from sigcap.study.protocol import Protocol
from sigcap.ui.protocol.fields import ProtocolPage
from sigcap.ui.protocol.languages import LanguagesPage
from sigcap.ui.protocol.pages import AboutPage, CapturePage, ConsentPage, PromptsPage
from sigcap.ui.protocol.questions import QuestionsPage
from sigcap.ui.protocol.sets import SetsPage
from sigcap.ui.protocol.tasks import TasksPage
from sigcap.ui.widgets.basics import Notice, button, column, row
from sigcap.ui.widgets.dialogs import pick_new_file

_PAGES: dict[str, Callable[[ProtocolForm], ProtocolPage]] = {
    "Sets": SetsPage,
    "Tasks": TasksPage,
    "Capture": CapturePage,
    "Prompts": PromptsPage,
    "Consent": ConsentPage,
    "Questions": QuestionsPage,
    "Languages": LanguagesPage,
    "About": AboutPage,
}


class ProtocolEditor(QWidget):
    """Edits a copy of `protocol`. `form.protocol()` is the result."""

    changed = Signal()

    def __init__(self, protocol: Protocol) -> None:
        super().__init__()
        self.form = ProtocolForm(protocol, self._draw)
        self.pages = {title: page(self.form) for title, page in _PAGES.items()}
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Protocol")
        self.tabs.tabBar().setAccessibleName("Protocol")
        for title, page in self.pages.items():
            page.setContentsMargins(0, 10, 0, 0)
            self.tabs.addTab(page, title)
        self.advice, self.summary = Notice(), Notice()
        self.save_button = button("Save as a file…", self._ask_where)
        totals = row((self.summary, 1), self.save_button)
        self.setLayout(column((self.tabs, 1), self.advice, totals, spacing=8))
        self._draw()

    def save(self, path: Path) -> None:
        try:
            self.form.save(path)
        except (SigcapError, OSError) as error:
            self.summary.say(explain(error), "bad")
        else:
            self.summary.say(f"Saved as {path.name}. {self.form.summary().text}", "good")

    def event(self, event: QEvent) -> bool:
        """Keep Enter in a field from confirming the whole screen."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        ):
            event.accept()
            return True
        return super().event(event)

    def _ask_where(self) -> None:
        pick_new_file(self, "Save the protocol", Path.home() / "protocol.toml", self.save)

    def _draw(self) -> None:
        for page in self.pages.values():
            page.draw()
        summary = self.form.summary()
        self.summary.say(*summary)
        self.advice.say(self.form.advice(), "warn")
        self.save_button.setEnabled(summary.tone != "bad")
        self.changed.emit()
