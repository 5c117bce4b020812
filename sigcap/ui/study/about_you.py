"""The consent form's fields about the person: the protocol's questions, and three details."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from sigcap.flows.consent import ConsentFlow
from sigcap.phrases import joined, phrase
from sigcap.study.details import DETAIL_CHOICES
from sigcap.study.questions import Question
from sigcap.study.signers import Details
from sigcap.ui.widgets.basics import STRETCH, Notice, column, label, row
from sigcap.ui.widgets.speech import say

_DETAIL_TITLES = {
    "handedness": phrase("Writing hand"),
    "age_band": phrase("Age band"),
    "gender": phrase("Gender"),
}
_DETAIL_CAPTIONS: dict[str, str] = {
    caption: caption
    for caption in (
        *(phrase("right"), phrase("left"), phrase("both")),
        *(phrase("under 18"), phrase("75 and over")),
        *(phrase("female"), phrase("male"), phrase("other")),
    )
}


class AboutYou(QWidget):
    """Empty of words until `show_wording` is called."""

    changed = Signal()

    def __init__(self, flow: ConsentFlow) -> None:
        super().__init__()
        self.questions = {
            name: _ReplyField(question.choices, str(flow.replies.get(name, "")))
            for name, question in flow.protocol.questions.items()
        }
        self.details = {
            name: _ReplyField(DETAIL_CHOICES[name], value or "")
            for name, value in asdict(flow.details).items()
        }
        fields = (*self.questions.values(), *self.details.values())
        for field in fields:
            field.changed.connect(self.changed)
        self.setLayout(column(*fields, STRETCH, spacing=12))

    def show_wording(self, questions: Mapping[str, Question]) -> None:
        """`questions` are the protocol's, in any language. What was filled in stays."""
        for name, field in self.questions.items():
            remark = "" if questions[name].publishable else phrase("Not published")
            field.show_wording(questions[name], remark)
        for name, field in self.details.items():
            captions = (_DETAIL_CAPTIONS.get(each, each) for each in DETAIL_CHOICES[name])
            choices = tuple(say(self, caption) for caption in captions)
            # Unchecked, so that a lab's catalogue cannot stop the form from opening.
            title = say(self, _DETAIL_TITLES[name])
            field.show_wording(Question.model_construct(text=title, choices=choices))

    def typed(self) -> dict[str, str]:
        return {name: field.text() for name, field in self.questions.items()}

    def chosen_details(self) -> Details:
        return Details(**{name: field.text() or None for name, field in self.details.items()})

    def show_problems(self, problems: Mapping[str, str]) -> None:
        for name, field in self.questions.items():
            field.problem.say(problems.get(name, ""), "bad")


class _ReplyField(QWidget):
    """A question above a drop-down of its `choices` or, if it has none, a box for a number."""

    changed = Signal()

    def __init__(self, choices: Sequence[str], reply: str) -> None:
        super().__init__()
        self._title, self._unit = label(wrap=True), label(role="muted")
        self._remarks = label(role="caption")
        self.problem = Notice()
        self.entry: QComboBox | QLineEdit
        if choices:
            self.entry = _SteadyChoice()
            # A reply from a merged station may be none of the choices.
            for option in dict.fromkeys(("", *choices, reply)):
                self.entry.addItem(option, option)
            self.entry.setCurrentIndex(max(self.entry.findData(reply), 0))
            self.entry.currentIndexChanged.connect(self.changed)
        else:
            self.entry = QLineEdit(reply, maxLength=24)
            self.entry.textChanged.connect(self.changed)
        self.changed.connect(self.problem.hide)
        self.setFocusProxy(self.entry)
        entry = row((self.entry, 1), self._unit)
        self.setLayout(column(self._title, self._remarks, entry, self.problem, spacing=4))

    def text(self) -> str:
        return self.entry.text() if isinstance(self.entry, QLineEdit) else self.entry.currentData()

    def show_wording(self, question: Question, remark: str = "") -> None:
        required = phrase("Required") if question.required else ""
        self._title.setText(question.text)
        self._remarks.setText(joined(required, remark, separator=" · "))
        self._remarks.setVisible(bool(required or remark))
        self._unit.setText(question.unit)
        self._unit.setVisible(bool(question.unit))
        self.entry.setAccessibleName(question.text)
        if isinstance(self.entry, QLineEdit):
            self.entry.setPlaceholderText(f"{question.minimum:.10g} … {question.maximum:.10g}")
            return
        no_reply = phrase("Please choose") if question.required else phrase("Not stated")
        for index, caption in enumerate((say(self, no_reply), *question.choices)):
            self.entry.setItemText(index, caption)


class _SteadyChoice(QComboBox):
    """Scrolling through the form must not change a reply on the way."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
