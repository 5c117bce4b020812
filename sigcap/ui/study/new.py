"""The form that makes a study: its file, its protocol and its passphrase."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QStackedWidget

from sigcap.errors import SigcapError
from sigcap.flows.open_study import create_study
from sigcap.flows.protocol_form import shipped_protocols
from sigcap.log import explain
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.ui.protocol.editor import ProtocolEditor
from sigcap.ui.shell import Loss, Screen, Shell
from sigcap.ui.widgets.basics import STRETCH, Card, Notice, button, column, label, row
from sigcap.ui.widgets.dialogs import folder_field, form, pick_file, secret_field


class NewStudyScreen(Screen):
    def __init__(self, shell: Shell, on_created: Callable[[Study], object]) -> None:
        super().__init__(shell, "New study")
        self._on_created = on_created
        self.name = QLineEdit("Signatures", maxLength=80)
        self.folder = QLineEdit(shell.settings.text("study folder", str(Path.home() / "sigcap")))
        self.station = QLineEdit(placeholderText="Optional: starts each code")
        self.passphrase = secret_field("Optional")
        self.confirmation = secret_field()
        self._offered = list(shipped_protocols())
        self.protocols = QComboBox()
        self.protocols.setAccessibleName("Protocol to start from")
        self.protocols.addItems([protocol.name for protocol in self._offered])
        self.protocols.currentIndexChanged.connect(self._show_protocol)
        self._editors: dict[int, ProtocolEditor] = {}  # So that a look at another loses no edits.
        self._stack = QStackedWidget()
        self.problem = Notice()
        self.create_button = button("Create the study", self._create, "Enter", primary=True)
        left = column((self._file_card(), 1), self.problem, self.create_button, spacing=12)
        self.body.addLayout(row((left, 1), (self._protocol_card(), 2), spacing=14), 1)
        self._show_protocol()

    @property
    def editor(self) -> ProtocolEditor:
        return self._editors[self.protocols.currentIndex()]

    def loss(self) -> Loss | None:
        text = "Your changes to the protocol are in no study and in no file."
        return Loss("Discard the protocol?", text) if self.editor.form.is_unsaved else None

    def entered(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _file_card(self) -> Card:
        return Card(
            label("File", "heading"),
            form(
                ("Name", self.name),
                ("Folder", folder_field(self.folder)),
                ("Station prefix", self.station),
                ("Passphrase", self.passphrase),
                ("Once more", self.confirmation),
            ),
            label(
                "Recorded signatures are enough to forge someone. A passphrase encrypts the study "
                "and its backups. If you forget it, nobody can ever open them again.",
                "muted",
                wrap=True,
            ),
            STRETCH,
            spacing=12,
        )

    def _protocol_card(self) -> Card:
        def browse() -> None:
            pick_file(self, "Protocol file", "Protocols (*.toml)", self.add_protocol)

        heading = label("Protocol, starting from", "heading")
        return Card(
            row(heading, (self.protocols, 1), button("From a file…", browse)), (self._stack, 1)
        )

    def add_protocol(self, path: Path) -> None:
        try:
            self._offered.append(Protocol.load(path))
        except SigcapError as error:
            self.problem.say(explain(error), "bad")
        else:
            self.protocols.addItem(path.name)
            self.protocols.setCurrentIndex(self.protocols.count() - 1)

    def _show_protocol(self) -> None:
        index = self.protocols.currentIndex()
        if index not in self._editors:
            self._editors[index] = ProtocolEditor(self._offered[index])
            self.editor.changed.connect(lambda: self.problem.say(""))
            self._stack.addWidget(self.editor)
        self._stack.setCurrentWidget(self.editor)
        self.problem.say("")

    def _create(self) -> None:
        try:
            study = self._make_study()
        except (SigcapError, OSError) as error:
            self.problem.say(explain(error), "bad")
        else:
            self.shell.settings.set("study folder", self.folder.text())
            self._on_created(study)

    def _make_study(self) -> Study:
        return create_study(
            self.name.text(),
            self.folder.text(),
            self.editor.form.protocol(),
            station=self.station.text(),
            passphrase=self.passphrase.text(),
            passphrase_again=self.confirmation.text(),
        )
