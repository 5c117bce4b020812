"""Forger training's first screen: who is training, and on which target."""

from collections.abc import Callable
from operator import attrgetter

from PySide6.QtWidgets import QComboBox

from sigcap.flows.training import Training, TrainingTarget, lesson_on, training_targets
from sigcap.flows.training_words import missing_forgeries_remark
from sigcap.study.study import Study
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.training.practice import PracticeScreen
from sigcap.ui.training.scores import LearningCurve
from sigcap.ui.widgets.basics import STRETCH, Card, ElidedLabel, Notice, button, label, row
from sigcap.ui.widgets.signature_view import SignatureView
from sigcap.ui.widgets.table import Column, TableView

_NEW_TRAINEE = "New trainee"


class TrainingScreen(Screen):
    """Without a study, attempts go to the user's own training file.

    `start_visit` is given the code of a good trainee who has taken on forgeries for the study.
    """

    def __init__(
        self,
        shell: Shell,
        study: Study | None = None,
        start_visit: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__(shell, "Forger training")
        self.training = training = Training(study)
        self.study = training.study
        self._start_visit = start_visit

        self.codes = QComboBox()
        self.codes.setAccessibleName("Trainee")
        self.codes.setMinimumWidth(170)
        self.codes.addItems([_NEW_TRAINEE, *training.codes])
        if training.trainee:
            self.codes.setCurrentText(training.trainee.code)
        self.codes.currentIndexChanged.connect(self._show_trainee)
        self.targets = TableView(
            "Targets, the easiest first", self._columns(), lambda target: target.name
        )
        self.targets.selection_changed.connect(self._show_target)
        self.targets.doubleClicked.connect(self._practise)
        self.preview = SignatureView("Target")
        self.curve = LearningCurve()
        self._about = label(role="heading")
        self._owed_button = button("Give missing forgeries", self._give_owed, "G")
        self.missing_forgeries = Notice(self._owed_button)
        self._lay_out()

    def entered(self) -> None:
        self.targets.show_rows(training_targets(self.study))
        self._show_trainee()
        self.targets.setFocus()

    def closed(self) -> None:
        self.training.close()

    def _lay_out(self) -> None:
        kept_in = "your own training file" if self.training.uses_own_file else self.study.name
        who = row(
            label("Trainee"),
            self.codes,
            button("Choose", self._open_trainee_list, "Ctrl+T"),
            (ElidedLabel(f"Attempts are kept under the code, in {kept_in}.", "muted"), 1),
        )
        details = Card(self._about, (self.preview, 1), (self.curve, 1))
        start = button("Practise", self._practise, "Enter", primary=True)
        self.body.addLayout(who)
        self.body.addLayout(row((self.targets, 1), (details, 1), spacing=12), 1)
        self.body.addWidget(self.missing_forgeries)
        self.body.addLayout(row(STRETCH, start))

    def _columns(self) -> list[Column[TrainingTarget]]:
        def attempts(target: TrainingTarget) -> int:
            return len(self.training.marks(target))

        best = self.training.best_closeness
        return [
            Column("Target", lambda target: target.name, 150),
            Column("Difficulty", lambda target: target.level, 110, attrgetter("difficulty")),
            Column(
                "Duration", lambda target: f"{target.duration:.1f} s", 100, attrgetter("duration")
            ),
            Column("Attempts", lambda target: str(attempts(target) or ""), 100, attempts),
            Column("Best", lambda target: str(best(target) or ""), 70, best),
        ]

    def _open_trainee_list(self) -> None:
        self.codes.setFocus()
        self.codes.showPopup()

    def _show_trainee(self) -> None:
        training = self.training
        training.choose(self.codes.currentText() if self.codes.currentIndex() else None)
        self.targets.filter(training.offers)
        if self.targets.selected is None:
            self.targets.selectRow(0)
        self._show_target()
        self._owed_button.setVisible(training.trainee_is_good)
        self.missing_forgeries.say(*missing_forgeries_remark(training))

    def _show_target(self) -> None:
        target = self.targets.selected
        self.preview.display(None)
        self._about.setText(f"{target.name} · {target.level.lower()}" if target else "")
        self.curve.show_marks(self.training.marks(target))
        if target:
            self.preview.display(lesson_on(target, self.study).shown)

    def _practise(self) -> None:
        if not (target := self.targets.selected):
            return
        code = self.training.enrol_if_new()
        if self.codes.findText(code) < 0:
            self.codes.addItem(code)
        self.codes.setCurrentText(code)
        self.shell.push(PracticeScreen(self.shell, self.study, code, target))

    def _give_owed(self) -> None:
        trainee = self.training.trainee
        assert trainee is not None
        code, targets = trainee.code, trainee.take_on_owed()
        self.shell.notify(f"{code} is to forge {', '.join(targets)}.", "good")
        if self._start_visit:
            self._start_visit(code)
