"""Forger training's first screen: who is training, and on which target."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox

from sigcap.corpus import ENROLMENT_K
from sigcap.flows.training import (
    GOOD_MARK,
    Mark,
    Trainee,
    TrainingTarget,
    lesson_on,
    training_targets,
)
from sigcap.study.signers import Participation
from sigcap.study.study import Study
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.training.learning_curve import LearningCurve
from sigcap.ui.training.practice import PracticeScreen
from sigcap.ui.widgets.basics import STRETCH, Card, Line, Notice, button, label, row
from sigcap.ui.widgets.signature_view import SignatureView
from sigcap.ui.widgets.table import Column, TableView

_NEW = "New trainee"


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
        self._owns_study = study is None
        self.study = study or Study.for_training()
        self._start_visit = start_visit
        self._trainee: Trainee | None = None

        self.codes = QComboBox()
        self.codes.setAccessibleName("Trainee")
        self.codes.setMinimumWidth(170)
        people = [
            each.code
            for each in self.study.signers.all()
            if each.part is not Participation.IMPORTED
        ]
        self.codes.addItems([_NEW, *people])
        self.codes.setCurrentIndex(len(people) if self._owns_study else 0)
        self.codes.currentIndexChanged.connect(self._show_trainee)
        self.targets = TableView(
            "Targets, the easiest first", self._columns(), lambda each: each.name
        )
        self.targets.selection_changed.connect(self._show_target)
        self.targets.doubleClicked.connect(self._practise)
        self.preview = SignatureView("Target")
        self.curve = LearningCurve()
        self._about = label(role="heading")
        self._owed_button = button("Give missing forgeries", self._give_owed, "G")
        self.progress_of = Notice(self._owed_button)
        self._lay_out()

    def entered(self) -> None:
        self.targets.show_rows(training_targets(self.study))
        self._show_trainee()
        self.targets.setFocus()

    def closed(self) -> None:
        if self._owns_study:
            self.study.close()

    def _lay_out(self) -> None:
        kept_in = "your own training file" if self._owns_study else self.study.name
        who = row(
            label("Trainee"),
            self.codes,
            button("Choose", self._choose_trainee, "Ctrl+T"),
            (Line(f"Attempts are kept under the code, in {kept_in}.", "muted"), 1),
        )
        details = Card(self._about, (self.preview, 1), (self.curve, 1))
        start = button("Practise", self._practise, "Enter", primary=True)
        self.body.addLayout(who)
        self.body.addLayout(row((self.targets, 1), (details, 1), spacing=12), 1)
        self.body.addWidget(self.progress_of)
        self.body.addLayout(row(STRETCH, start))

    def _columns(self) -> list[Column[TrainingTarget]]:
        def attempts(target: TrainingTarget) -> int:
            return len(self._marks(target))

        def best(target: TrainingTarget) -> int | None:
            return max((int(mark.closeness) for mark in self._marks(target)), default=None)

        return [
            Column("Target", lambda each: each.name, 150),
            Column("Difficulty", lambda each: each.level, 110, lambda each: each.difficulty),
            Column("Duration", lambda each: f"{each.duration:.1f} s", 100, lambda e: e.duration),
            Column("Attempts", lambda each: str(attempts(each) or ""), 100, attempts),
            Column("Best", lambda each: str(best(each) or ""), 70, best),
        ]

    def _marks(self, target: TrainingTarget) -> list[Mark]:
        return self._trainee.marks(target) if self._trainee else []

    def _choose_trainee(self) -> None:
        self.codes.setFocus()
        self.codes.showPopup()

    def _show_trainee(self) -> None:
        code = self.codes.currentText()
        self._trainee = Trainee(self.study, code) if self.codes.currentIndex() else None
        self.targets.filter(lambda target: target.name != code)
        if self.targets.selected is None:
            self.targets.selectRow(0)
        self._show_target()
        is_good = self._trainee is not None and self._trainee.is_good
        self._owed_button.setVisible(is_good)
        if self._owns_study or self.study.is_closed or not self.study.overview.gaps():
            self.progress_of.say("")
        elif is_good:
            self.progress_of.say(
                f"{code} is good enough to give forgeries that the study lacks.", "good"
            )
        else:
            self.progress_of.say(
                f"With a median closeness of {GOOD_MARK} over {ENROLMENT_K} attempts at one "
                "target, "
                "a trainee can give the forgeries that the study lacks."
            )

    def _show_target(self) -> None:
        target = self.targets.selected
        self.preview.display(None)
        self._about.setText(f"{target.name} · {target.level.lower()}" if target else "")
        self.curve.show_marks(self._marks(target) if target else [])
        if target:
            self.preview.display(lesson_on(target, self.study).shown)

    def _practise(self) -> None:
        if not (target := self.targets.selected):
            return
        if self._trainee is None:
            self.codes.addItem(self.study.signers.enrol(None, forge_only=True).code)
            self.codes.setCurrentIndex(self.codes.count() - 1)
        self.shell.push(PracticeScreen(self.shell, self.study, self.codes.currentText(), target))

    def _give_owed(self) -> None:
        assert self._trainee is not None
        code, targets = self._trainee.code, self._trainee.take_on_owed()
        self.shell.notify(f"{code} is to forge {', '.join(targets)}.", "good")
        if self._start_visit:
            self._start_visit(code)
