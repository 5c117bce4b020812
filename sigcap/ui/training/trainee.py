"""Forger training's first screen: who is training. It lists no codes, since the trainee sees it."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from sigcap.errors import SigcapError
from sigcap.flows.consent import ConsentFlow
from sigcap.flows.training import words
from sigcap.flows.training.state import Training
from sigcap.languages import Language
from sigcap.phrases import phrase, stored
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.study.consent import ConsentScreen
from sigcap.ui.widgets.basics import STRETCH, Card, Notice, button, column, label, row, set_caption


class TraineeScreen(Screen):
    """Leads through the consent form where that is needed, and then calls `chosen`."""

    def __init__(
        self, shell: Shell, training: Training, chosen: Callable[[], None], code: str = ""
    ) -> None:
        super().__init__(shell, phrase("Forger training"))
        self._training, self._chosen = training, chosen
        self.code = QLineEdit()
        self.problem = Notice()
        self._go_on = button(phrase("Start as a new trainee"), self._choose, "Enter", primary=True)
        self.code.textChanged.connect(self._code_changed)
        self.code.setText(code)
        card = Card(
            label(phrase("Who is training?"), "title"),
            label(words.who_hint(training), "muted", wrap=True),
            row((self.code, 1), self._go_on),
            self.problem,
            spacing=12,
        )
        card.body.setContentsMargins(24, 20, 24, 20)
        card.setFixedWidth(640)
        self.body.addLayout(column((STRETCH, 2), row(STRETCH, card, STRETCH), (STRETCH, 3)))
        self.offer_languages(training.choose_language)

    def speak(self, language: Language) -> None:
        super().speak(language)
        self.code.setPlaceholderText(language.say(phrase("The code on your slip")))
        self.code.setAccessibleName(language.say(phrase("Your code")))

    def entered(self) -> None:
        self.speak(self._training.language)
        self.code.setFocus()
        self.code.selectAll()

    def _code_changed(self, typed: str) -> None:
        self.problem.say("")
        set_caption(
            self._go_on, phrase("Continue") if typed.strip() else phrase("Start as a new trainee")
        )

    def _choose(self) -> None:
        training = self._training
        try:
            person = training.find(self.code.text())
        except SigcapError as error:
            self.problem.say(stored(str(error)), "bad")
            return

        def consented(code: str) -> None:
            training.choose(training.find(code))
            training.choose_language(form.signer_language.language)
            self.shell.pop()
            self._chosen()

        if training.needs_consent(person):
            form = ConsentFlow(
                training.study, person, forge_only=True, language=training.chosen_language
            )
            self.shell.push(ConsentScreen(self.shell, form, consented))
        else:
            training.choose(person)
            self._chosen()
