"""A page for a protocol's tasks or questions: their names, and the settings of the chosen one."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLayout, QLineEdit, QListWidget, QMenu

from sigcap.errors import SigcapError
from sigcap.flows.protocol_form import ProtocolForm
from sigcap.study.protocol_fields import ProtocolTable
from sigcap.ui.protocol.fields import ProtocolPage
from sigcap.ui.widgets.basics import (
    Notice,
    add_action,
    button,
    column,
    label,
    menu_button,
    panel,
    row,
)


class EntryEdits(NamedTuple):
    """The form's methods for one table. The first two return the name that the entry got."""

    add: Callable[[str, Any], str]
    rename: Callable[[str, str], str]
    remove: Callable[[str], None]


class EntriesPage(ProtocolPage):
    """A subclass makes the settings' widgets, with `name` and `problem`, and calls `lay_out`."""

    def __init__(
        self,
        form: ProtocolForm,
        table: str,
        examples: Mapping[str, tuple[str, ProtocolTable]],
        edits: EntryEdits,
    ) -> None:
        """`examples` are what can be added to `table`: a name and an entry, by caption."""
        super().__init__(form)
        self._table, self._edits, self._chosen = table, edits, ""
        self.names = QListWidget()
        self.names.setAccessibleName(table.capitalize())
        self.names.currentTextChanged.connect(self._choose)
        self.examples = QMenu(self)
        for caption, (name, entry) in examples.items():
            add_action(self.examples, caption, partial(self._add, name, entry))
        self.remove = button("Remove", lambda: edits.remove(self._chosen))
        self.name = QLineEdit()
        self.name.textEdited.connect(self._rename)
        self.name.editingFinished.connect(lambda: self._choose(self._chosen))
        self.problem = Notice()

    def lay_out(self, hint: str, settings: QLayout) -> None:
        self._details = panel(settings)
        buttons = row(menu_button("Add", self.examples, ""), self.remove)
        both = row((column(self.names, buttons), 1), (column(self._details), 3), spacing=14)
        self.setLayout(column(label(hint, "muted", wrap=True), (both, 1)))

    def prefix(self) -> str:
        return f"{self._table}.{self._chosen}."

    def draw(self) -> None:
        names = list(self.form.get(self._table))
        if self._chosen not in names:
            self._chosen = next(iter(names), "")
        with QSignalBlocker(self.names):
            if names != [self.names.item(index).text() for index in range(self.names.count())]:
                self.names.clear()
                self.names.addItems(names)
            self.names.setCurrentRow(names.index(self._chosen) if names else -1)
        super().draw()
        if not self.name.isModified():
            self.name.setText(self._chosen)
        self._details.setVisible(bool(names))
        self.remove.setEnabled(bool(names))

    def setting(self, name: str) -> Any:
        return self.form.get(self.prefix() + name)

    def change(self, setting: str, value: object) -> None:
        self.problem.say("")
        self.form.set(self.prefix() + setting, value)

    def _choose(self, name: str) -> None:
        self._chosen = name
        self.name.setModified(False)
        self.problem.say("")
        self.draw()

    def _add(self, name: str, entry: ProtocolTable) -> None:
        self._choose(self._edits.add(name, entry))

    def _rename(self, typed: str) -> None:
        try:
            self._chosen = self._edits.rename(self._chosen, typed)
        except SigcapError as error:
            self.problem.say(str(error), "bad")
        else:
            self.problem.say("")
            self.draw()
