"""The screen on which a study's protocol is amended, beside the list of its versions."""

from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from sigcap.errors import SigcapError
from sigcap.flows import amending
from sigcap.flows.messages import counted
from sigcap.flows.setting_captions import with_captions
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.ui.protocol.editor import ProtocolEditor
from sigcap.ui.shell import Loss, Screen, Shell
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    Notice,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
)
from sigcap.ui.widgets.dialogs import Dialog, pick_file


class AmendScreen(Screen):
    def __init__(self, shell: Shell, study: Study) -> None:
        super().__init__(shell, "Amend the protocol")
        self._study = study
        self._stack = QStackedWidget()
        self.effect = Notice()
        self.amend_button = button("Amend…", self._confirm, "Enter", primary=True)
        browse = button(
            "From a file…",
            lambda: pick_file(self, "Protocol file", "Protocols (*.toml)", self.load),
        )
        heading = label("The next version", "heading")
        editing = Card(row(heading, STRETCH, browse), (self._stack, 1))
        left = column((self._versions_card(), 1), self.effect, self.amend_button, spacing=12)
        self.body.addLayout(row((left, 1), (editing, 2), spacing=14), 1)
        self._edit(study.protocol)

    def loss(self) -> Loss | None:
        text = "The protocol in force stays as it is."
        return Loss("Discard your changes?", text) if self.editor.form.is_unsaved else None

    def load(self, path: Path) -> None:
        try:
            self._edit(self._study.protocol.amended_by(path))
        except SigcapError as error:
            self.effect.say(str(error), "bad")

    def _versions_card(self) -> Card:
        entries = []
        for version, changes in reversed(amending.history(self._study)):
            title = f"Version {version.number}" + (", in force" if version.in_force else "")
            facts = f"{version.made:%Y-%m-%d} · {counted(version.takes, 'take')}"
            lines = filter(None, (facts, amending.captions_of(changes)))
            about = label("\n".join(lines), "muted", wrap=True)
            entries.append(column(label(title), about, spacing=2))
        versions = scrolling(panel(column(*entries, STRETCH, spacing=12)), "Versions")
        return Card(label("Versions", "heading"), (versions, 1))

    def _edit(self, protocol: Protocol) -> None:
        if earlier := self._stack.currentWidget():
            earlier.deleteLater()
        self.editor = ProtocolEditor(protocol)
        self.editor.changed.connect(self._show_effect)
        self._stack.addWidget(self.editor)
        self._stack.setCurrentWidget(self.editor)
        self._show_effect()

    def _show_effect(self) -> None:
        self.amend_button.setEnabled(False)
        try:
            new = self.editor.form.protocol()
        except SigcapError:
            self.effect.say("")  # The editor says what is wrong.
            return
        message, is_allowed = amending.effect(self._study, new)
        self.effect.say(*message)
        self.amend_button.setEnabled(is_allowed)

    def _confirm(self) -> None:
        new = self.editor.form.protocol()
        amendment = amending.preview(self._study, new)

        def amend() -> None:
            number = self._study.amend(new)
            self.shell.pop()
            self.shell.notify(f"Version {number} of the protocol is in force.", "good")

        lines = (
            f"Changed: {amending.captions_of(amendment.changes)}.",
            *map(with_captions, amendment.consequences),
            "Other stations keep their own protocol until they are amended too.",
        )
        title = f"Put version {amendment.number} in force?"
        Dialog(self, title, "\n\n".join(lines), confirm="Amend", action=amend)
