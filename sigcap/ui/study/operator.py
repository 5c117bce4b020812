"""Asks who the operator is. The computer remembers it, and each visit records it."""

from PySide6.QtWidgets import QLineEdit, QWidget

from sigcap.errors import SigcapError
from sigcap.study.operators import initials
from sigcap.ui.settings import Settings
from sigcap.ui.widgets.basics import STRETCH, label, row, set_tone


class OperatorField(QWidget):
    """Always on show, and never in the way of a visit: without initials, one records none."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self.entry = QLineEdit(settings.operator or "", placeholderText="Initials", maxLength=12)
        self.entry.setAccessibleName("Operator's initials")
        self.entry.setFixedWidth(84)
        self.hint = label()
        title = label("&Operator")
        title.setBuddy(self.entry)
        self.setLayout(row(title, self.entry, self.hint, STRETCH))
        # At each key, so that a visit begun in mid-word is never filed under the last operator.
        self.entry.textChanged.connect(self._remember)
        self.entry.editingFinished.connect(self._tidy)
        self._remember(self.entry.text())

    def _remember(self, typed: str) -> None:
        try:
            operator, hint = initials(typed), "Recorded with each visit"
        except SigcapError:
            operator, hint = "", "Up to three initials, not a name"
            if not typed.strip():
                hint = "Who is running today's visits?"
        self._settings.set("operator", operator)
        self.hint.setText(hint)
        set_tone(self.hint, "plain" if operator else "warn")

    def _tidy(self) -> None:
        if operator := self._settings.operator:
            self.entry.setText(operator)
