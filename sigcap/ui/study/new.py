"""The form that makes a study: its file, its protocol and its passphrase."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSpinBox

from sigcap.errors import SigcapError
from sigcap.flows.open_study import create_study
from sigcap.study.protocol import SHIPPED, Protocol
from sigcap.study.study import Study
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.widgets.basics import STRETCH, Card, Notice, button, column, label, row
from sigcap.ui.widgets.dialogs import choice, folder_field, form, pick_file, secret_field

_FORGER_SEES_CHOICES = (
    ("A still image", "still"),
    ("A replay", "replay"),
    ("A replay, and traces it", "traced"),
)


class NewStudyScreen(Screen):
    def __init__(self, shell: Shell, on_created: Callable[[Study], object]) -> None:
        super().__init__(shell, "New study")
        self._on_created = on_created
        self.name = QLineEdit("Signatures", maxLength=80)
        self.folder = QLineEdit(shell.settings.text("study folder", str(Path.home() / "sigcap")))
        self.station = QLineEdit(placeholderText="Optional: up to 4 letters that start each code")
        self.passphrase = secret_field("Optional")
        self.confirmation = secret_field()
        self.protocols = choice((shipped.name, shipped) for shipped in map(Protocol.load, SHIPPED))
        self.protocols.currentIndexChanged.connect(self._show_protocol)
        self.protocols.setMinimumWidth(200)
        self._description = label(role="muted", wrap=True)
        self.counts = {
            "genuine_per_set": QSpinBox(minimum=1, maximum=100),
            "forgeries_per_set": QSpinBox(minimum=1, maximum=100),
            "sessions": QSpinBox(minimum=1, maximum=100),
            "days_between_sessions": QSpinBox(minimum=0, maximum=3650),
        }
        self._end_delay = QDoubleSpinBox(minimum=0.3, maximum=30, singleStep=0.5, decimals=1)
        self._end_delay.setSuffix(" s with the pen up")
        self._forger_sees = choice(_FORGER_SEES_CHOICES)
        self.switches = {
            "show_feedback": QCheckBox("Signers may see their live results"),
            "paper": QCheckBox("Inking pen on printed sheets"),
            "allow_mouse": QCheckBox("Accept the mouse (for trying out only)"),
        }
        self.problem = Notice()
        self.create_button = button("Create the study", self._create, "Enter", primary=True)
        self.body.addLayout(row((self._file_card(), 1), (self._protocol_card(), 1), spacing=14), 1)
        self.body.addLayout(row((self.problem, 100), STRETCH, self.create_button))
        self._show_protocol()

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

        self.protocols.setAccessibleName("Protocol")
        names = ("Signatures in a set", "Forgeries in a set", "Sessions", "Days between them")
        return Card(
            label("Protocol", "heading"),
            row((self.protocols, 1), button("From a file…", browse)),
            self._description,
            form(
                *zip(names, self.counts.values(), strict=True),
                ("A take ends after", self._end_delay),
                ("A forger sees", self._forger_sees),
            ),
            column(*self.switches.values(), spacing=8),
            STRETCH,
            spacing=12,
        )

    def add_protocol(self, path: Path) -> None:
        protocol = Protocol.load(path)
        self.protocols.addItem(protocol.name, protocol)
        self.protocols.setCurrentIndex(self.protocols.count() - 1)

    def _show_protocol(self) -> None:
        protocol: Protocol = self.protocols.currentData()
        self._description.setText(protocol.description)
        for name, count in self.counts.items():
            count.setValue(getattr(protocol, name))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(protocol, name))
        self._end_delay.setValue(protocol.end_of_take_s)
        self._forger_sees.setCurrentIndex(self._forger_sees.findData(protocol.forger_sees))

    def _create(self) -> None:
        try:
            study = self._make_study()
        except (SigcapError, OSError) as error:
            self.problem.say(str(error), "bad")
        else:
            self.shell.settings.set("study folder", self.folder.text())
            self._on_created(study)

    def _make_study(self) -> Study:
        adjustments = {
            **{name: count.value() for name, count in self.counts.items()},
            **{name: switch.isChecked() for name, switch in self.switches.items()},
            "end_of_take_s": self._end_delay.value(),
            "forger_sees": self._forger_sees.currentData(),
        }
        return create_study(
            self.name.text(),
            self.folder.text(),
            self.protocols.currentData(),
            adjustments,
            station=self.station.text(),
            passphrase=self.passphrase.text(),
            passphrase_again=self.confirmation.text(),
        )
