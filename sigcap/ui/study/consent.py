"""The consent form, in the protocol's own words. Nothing is ticked in advance."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from sigcap.flows.consent import ConsentFlow
from sigcap.languages import Language
from sigcap.phrases import joined, phrase
from sigcap.study.protocol import Protocol
from sigcap.study.signers import Consent
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.study.about_you import AboutYou
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    ElidedLabel,
    Notice,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
)
from sigcap.ui.widgets.dialogs import Dialog


class ConsentScreen(Screen):
    def __init__(self, shell: Shell, flow: ConsentFlow, on_recorded: Callable[[str], None]) -> None:
        """`on_recorded` is given the person's code, and closes the form."""
        signer, ticked = flow.signer, flow.ticked
        title = phrase("Consent of {code}", code=signer.code) if signer else phrase("Consent")
        super().__init__(shell, title)
        self.flow, self._on_recorded = flow, on_recorded
        self.text = label(role="reading", wrap=True)
        self.agree = _TickBox(bool(ticked))
        self.permissions = {
            name: _TickBox(getattr(ticked, name, False)) for name in flow.permissions
        }
        self.guardian = _TickBox(bool(ticked and ticked.guardian))
        self._under_18 = Notice()
        self.about = AboutYou(flow)
        self._about_area = scrolling(self.about, phrase("About you"))
        self.record_button = button(phrase("Record consent"), self._record, "Enter", primary=True)
        self.decline_button = button(phrase("I do not agree"), self._decline)
        self._lay_out()
        self.decline_button.setVisible(flow.has_new_text)
        self.offer_languages(self._language_chosen)
        self.speak(flow.signer_language.language)
        self.show_wording(flow.signer_language.protocol)
        for signal in (self.agree.box.toggled, self.guardian.box.toggled, self.about.changed):
            signal.connect(self._refresh)
        self._refresh()

    def entered(self) -> None:
        self.agree.setFocus()
        self._warn_of_missing_translations()

    def left(self) -> None:
        if self.shell.toast.text() == self._missing_translations():
            self.shell.notify("")

    def show_wording(self, protocol: Protocol) -> None:
        """`protocol` is the study's, in any language. What was ticked and filled in stays."""
        self.text.setText(protocol.consent.text)
        for name, box in {
            "agree": self.agree,
            "guardian": self.guardian,
            **self.permissions,
        }.items():
            box.set_caption(getattr(protocol.consent, name))
        self.about.show_wording(protocol.questions)

    def _language_chosen(self, language: Language) -> None:
        signer_language = self.flow.signer_language
        text_was_in = signer_language.of_consent_text
        signer_language.choose(language)
        if signer_language.of_consent_text != text_was_in:  # They agree to the recorded text.
            self.agree.box.setChecked(False)
        self.show_wording(signer_language.protocol)
        self.shell.notify("")
        self._warn_of_missing_translations()

    def _warn_of_missing_translations(self) -> None:
        if warning := self._missing_translations():
            self.shell.notify(warning, "warn")

    def _missing_translations(self) -> str:
        return self.flow.signer_language.warning("consent", "questions")

    def _lay_out(self) -> None:
        news = Notice()
        text = scrolling(panel(column(self.text, STRETCH)), "Consent text")
        boxes = self.agree, *self.permissions.values(), self._under_18, self.guardian
        consent = Card(news, (text, 1), *boxes, spacing=12)
        about = Card(label(phrase("About you"), "heading"), (self._about_area, 1), spacing=12)
        about.setFixedWidth(400)
        for card in (consent, about):
            card.body.setContentsMargins(24, 20, 24, 20)
        if self.flow.has_new_text:
            news.say(phrase("This text has changed since you last agreed. Please read it again."))
        version = ElidedLabel(_version_caption(self.flow), "caption")
        buttons = row(version, STRETCH, self.decline_button, self.record_button)
        page = panel(column((row((consent, 1), about, spacing=16), 1), buttons, spacing=12))
        page.setMaximumSize(1240, 780)
        self.body.addLayout(row(STRETCH, (page, 1000), STRETCH, spacing=0), 1000)
        self.body.addStretch(1)  # Otherwise the header would drift down a tall window.

    def _refresh(self) -> None:
        is_minor = self.flow.needs_guardian(self.about.chosen_details(), self.about.typed())
        reminder = phrase("Under 18, a parent or guardian must agree too.")
        self._under_18.say(reminder if is_minor else "", "warn")
        self.guardian.setVisible(is_minor)
        has_guardian = self.guardian.box.isChecked() or not is_minor
        self.record_button.setEnabled(self.agree.box.isChecked() and has_guardian)

    def _record(self) -> None:
        details, typed = self.about.chosen_details(), self.about.typed()
        if problems := self.flow.problems(typed):
            self.about.show_problems(problems)
            first = self.about.questions[next(iter(problems))]
            first.setFocus()
            self._about_area.ensureWidgetVisible(first)
            return
        consent = Consent(
            guardian=self.guardian.box.isChecked() and self.flow.needs_guardian(details, typed),
            **{name: tick.box.isChecked() for name, tick in self.permissions.items()},
        )
        self._on_recorded(self.flow.record(consent, details, typed))

    def _decline(self) -> None:
        kept = {name: _TickBox(True) for name in self.flow.given_permissions}
        for name, tick in kept.items():
            tick.set_caption(self.permissions[name].box.accessibleName())

        def decline() -> None:
            self.flow.decline({name: tick.box.isChecked() for name, tick in kept.items()})
            self.shell.pop()

        text = joined(
            phrase("Nothing more will be collected from you."),
            phrase("What you gave before stays under the text that you agreed to then."),
            phrase("You may untick what you no longer allow.") if kept else "",
            phrase("To have it all erased, tell the operator."),
        )
        title = phrase("I do not agree")
        Dialog(self, title, text, *kept.values(), confirm=phrase("Confirm"), action=decline)


class _TickBox(QWidget):
    """A QCheckBox cannot wrap its text, and a line of consent must never be cut off."""

    def __init__(self, checked: bool) -> None:
        super().__init__()
        self.box = QCheckBox()
        self.box.setChecked(checked)
        self._caption = label(wrap=True)
        self._caption.mousePressEvent = lambda event: self.click()  # type: ignore[method-assign]
        self.setFocusProxy(self.box)
        self.setLayout(row(self.box, (self._caption, 1), spacing=4))

    def click(self) -> None:
        self.box.click()

    def set_caption(self, text: str) -> None:
        self._caption.setText(text)
        self.box.setAccessibleName(text)


def _version_caption(flow: ConsentFlow) -> str:
    caption = phrase("Text version {version}.", version=flow.protocol.consent.version)
    if flow.signer is None or flow.signer.consent_time is None:
        return caption
    agreed = phrase(
        "You agreed to version {version} on {date}.",
        version=flow.signer.consent_version,
        date=flow.signer.consent_time.date(),
    )
    return joined(caption, agreed)
