"""The consent form, in the protocol's own words. Nothing is ticked in advance."""

from collections.abc import Callable
from dataclasses import asdict

from PySide6.QtWidgets import QCheckBox, QLayout

from sigcap.flows.open_study import permissions_to_ask
from sigcap.study.signers import DETAIL_CHOICES, Consent, Details, Signer
from sigcap.study.study import Study
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    ElidedLabel,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
)
from sigcap.ui.widgets.dialogs import choice, form


class ConsentScreen(Screen):
    def __init__(
        self,
        shell: Shell,
        study: Study,
        on_consent: Callable[[Consent, Details], None],
        *,
        signer: Signer | None = None,
        forge_only: bool = False,
    ) -> None:
        """With a `signer`, the form starts from what they agreed to before."""
        super().__init__(shell, f"Consent of {signer.code}" if signer else "Consent")
        self._on_consent = on_consent
        wording = study.protocol.consent
        earlier = signer.consent if signer else None
        self.agree = _check_box(wording.agree, bool(earlier))
        asked = permissions_to_ask(signer, forge_only)
        self.permissions = {
            name: _check_box(getattr(wording, name), getattr(earlier, name, False))
            for name in asked
        }
        self.details = {}
        for name, value in asdict(signer.details if signer else Details()).items():
            options = [("Not stated", None), *((option, option) for option in DETAIL_CHOICES[name])]
            self.details[name] = box = choice(options)
            box.setCurrentIndex(max(box.findData(value), 0))
        self.record_button = button("Record consent", self._record, "Enter", primary=True)
        self.record_button.setEnabled(self.agree.isChecked())
        self.agree.toggled.connect(self.record_button.setEnabled)
        lines = map(_with_wrapped_label, (self.agree, *self.permissions.values()))
        text = scrolling(panel(column(label(wording.text, wrap=True), STRETCH)))
        text.setAccessibleName("Consent text")
        details = (form((n.replace("_", " ").capitalize(), box)) for n, box in self.details.items())
        card = Card(
            (text, 1),
            *lines,
            label("Optional", "heading"),
            row(*((field, 1) for field in details), spacing=20),
            row(
                ElidedLabel(_version_caption(wording.version, signer), "caption"),
                STRETCH,
                self.record_button,
            ),
            spacing=12,
        )
        card.body.setContentsMargins(24, 20, 24, 20)
        card.setMaximumSize(860, 720)
        self.body.addLayout(row(STRETCH, (card, 100), STRETCH))

    def entered(self) -> None:
        self.agree.setFocus()

    def _record(self) -> None:
        self._on_consent(
            Consent(**{name: box.isChecked() for name, box in self.permissions.items()}),
            Details(**{name: box.currentData() for name, box in self.details.items()}),
        )


def _version_caption(version: str, signer: Signer | None) -> str:
    if signer is None or signer.consent_time is None:
        return f"Text version {version}"
    agreed = f"They agreed to version {signer.consent_version} on {signer.consent_time:%Y-%m-%d}."
    return f"Text version {version}. {agreed}"


def _check_box(text: str, checked: bool) -> QCheckBox:
    box = QCheckBox()
    box.setAccessibleName(text)
    box.setChecked(checked)
    return box


def _with_wrapped_label(box: QCheckBox) -> QLayout:
    """A QCheckBox cannot wrap its text, and a line of consent must never be cut off."""
    caption = label(box.accessibleName(), wrap=True)
    caption.mousePressEvent = lambda event: box.click()  # type: ignore[method-assign]
    return row(box, (caption, 1), spacing=4)
