"""The screen on which a trainee chooses a target."""

from collections.abc import Callable
from operator import attrgetter

from sigcap.flows.training import words
from sigcap.flows.training.state import Training
from sigcap.flows.training.targets import TrainingTarget, lesson_on
from sigcap.languages import Language
from sigcap.phrases import joined, phrase
from sigcap.study.study import Study
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.training.practice import PracticeScreen
from sigcap.ui.training.scores import LearningCurve
from sigcap.ui.training.trainee import TraineeScreen
from sigcap.ui.widgets.basics import STRETCH, Card, ElidedLabel, Notice, button, label, row
from sigcap.ui.widgets.signature_view import SignatureView
from sigcap.ui.widgets.table import Column, TableView


def train_in(
    shell: Shell,
    study: Study,
    start_visit: Callable[[str], None],
    code: str = "",
    language: Language | None = None,
) -> None:
    """Ask who is training, starting from `code`, and then offer them the study's targets."""
    training = Training(study, language)

    def show_targets() -> None:
        shell.pop(then=TrainingScreen(shell, training, start_visit))

    shell.push(TraineeScreen(shell, training, show_targets, code))


class TrainingScreen(Screen):
    """Without a `training`, attempts go to the user's own training file.

    `start_visit` is given the code of a good trainee who has taken on forgeries for the study.
    """

    def __init__(
        self,
        shell: Shell,
        training: Training | None = None,
        start_visit: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__(shell, phrase("Forger training"))
        self.training = training or Training()
        self.study = self.training.study
        self._start_visit = start_visit

        self.who = ElidedLabel()
        self.targets = TableView(
            "Targets, the easiest first", self._columns(), lambda target: target.name
        )
        self.targets.selection_changed.connect(self._show_target)
        self.targets.doubleClicked.connect(self._practise)
        self.preview = SignatureView(phrase("Target"))
        self.curve = LearningCurve()
        self._about = label(role="heading")
        self._owed_button = button(phrase("Give missing forgeries"), self._give_owed, "G")
        self.missing_forgeries = Notice(self._owed_button)
        self._lay_out()
        self.offer_languages(self.training.choose_language)

    def entered(self) -> None:
        training = self.training
        training.read_attempts()
        self.speak(training.language)
        self.who.setText(words.trainee_line(training))
        self.targets.show_rows(training.targets())
        if self.targets.selected is None:
            self.targets.selectRow(0)
        self._show_target()
        self._owed_button.setVisible(training.trainee_is_good)
        self.missing_forgeries.say(*words.missing_forgeries_remark(training))
        self.targets.setFocus()

    def closed(self) -> None:
        self.training.close()

    def _lay_out(self) -> None:
        who = row((self.who, 1))
        if not self.training.uses_own_file:
            who.addWidget(button(phrase("Print the slip…"), self._print_slip, "Ctrl+P"))
        who.addWidget(button(phrase("Another trainee"), self._change_trainee, "Ctrl+T"))
        details = Card(self._about, (self.preview, 2), (self.curve, 1))
        start = button(phrase("Practise"), self._practise, "Enter", primary=True)
        self.body.addLayout(who)
        self.body.addLayout(row((self.targets, 1), (details, 1), spacing=12), 1)
        self.body.addWidget(self.missing_forgeries)
        self.body.addLayout(row(STRETCH, start))

    def _columns(self) -> list[Column[TrainingTarget]]:
        def attempts(target: TrainingTarget) -> int:
            return len(self.training.curve(target))

        def best(target: TrainingTarget) -> str:
            closeness = self.training.best_closeness(target)
            return "" if closeness is None else str(closeness)

        return [
            Column(phrase("Target"), lambda target: target.name, 150),
            Column(
                phrase("Difficulty"), lambda target: target.level, 110, attrgetter("difficulty")
            ),
            Column(
                phrase("Duration"),
                lambda target: phrase("{time:.1f} s", time=target.duration),
                100,
                attrgetter("duration"),
            ),
            Column(phrase("Attempts"), lambda target: str(attempts(target) or ""), 100, attempts),
            Column(phrase("Best"), best, 70, self.training.best_closeness),
        ]

    def _change_trainee(self) -> None:
        def show_targets() -> None:
            self.shell.pop()

        self.shell.push(TraineeScreen(self.shell, self.training, show_targets))

    def _print_slip(self) -> None:
        from sigcap.ui.slip import offer_slip

        assert self.training.trainee is not None
        offer_slip(self, self.study, self.training.trainee.code)

    def _show_target(self) -> None:
        target = self.targets.selected
        self.preview.display(None)
        self._about.setText(
            joined(target.name, target.level.lower(), separator=" · ") if target else ""
        )
        self.curve.show_curve(self.training.curve(target))
        if target:
            self.preview.display(lesson_on(target, self.study).shown)

    def _practise(self) -> None:
        if target := self.targets.selected:
            self.shell.push(PracticeScreen(self.shell, self.training, target))

    def _give_owed(self) -> None:
        trainee = self.training.trainee
        assert trainee is not None
        trainee.take_on_owed()
        if self._start_visit:
            self._start_visit(trainee.code)
