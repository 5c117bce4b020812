"""The editor's page for the questions: a list of them, and the settings of the chosen one."""

from sigcap.flows.protocol_form import ProtocolForm
from sigcap.flows.setting_captions import caption
from sigcap.study.questions import Question
from sigcap.ui.protocol.entries import EntriesPage, EntryEdits
from sigcap.ui.widgets.basics import (
    STRETCH,
    column,
    label,
    panel,
    row,
)
from sigcap.ui.widgets.dialogs import form as labelled

_HINT = (
    "The consent form asks these, beside writing hand, age band and gender. A reply is a choice "
    "or a number, so that it can hold no name."
)
_EXAMPLES = {
    "A choice": (
        "signs",
        Question(text="How often do you sign?", choices=("Daily", "Weekly", "Less often")),
    ),
    "A number": (
        "schooling",
        Question(text="How long were you at school?", minimum=0, maximum=30, unit="years"),
    ),
    "Their age": (
        "age",
        Question(text="How old are you?", minimum=3, maximum=120, unit="years", is_age=True),
    ),
}


class QuestionsPage(EntriesPage):
    def __init__(self, form: ProtocolForm) -> None:
        edits = EntryEdits(form.add_question, form.rename_question, form.remove_question)
        super().__init__(form, "questions", _EXAMPLES, edits)
        choices = self.lines("choices", "One choice a line")
        under_18 = self.lines("under_18", "The choices that need a guardian, one a line")
        low, high = self.figure("minimum"), self.figure("maximum")
        low.setAccessibleName("Minimum")
        high.setAccessibleName("Maximum")
        bounds = panel(row(low, label("to"), high))
        unit = self.line("unit", "Optional")
        self._fields = labelled(
            ("Name", self.name),
            (caption("questions.text"), self.line("text")),
            ("Choices", choices),
            ("Under 18", under_18),
            (caption("questions.minimum"), bounds),
            ("Unit", unit),
        )
        self._of_a_choice, self._of_a_number, self._under_18 = choices, (bounds, unit), under_18
        self._is_age = self.switch("is_age", caption("questions.is_age"))
        self._is_age.clicked.connect(self._list_minors)
        switches = (
            self.switch("required", caption("questions.required")),
            self.switch("publishable", caption("questions.publishable")),
            self._is_age,
        )
        self.lay_out(_HINT, column(self._fields, *switches, self.problem, STRETCH))

    def draw(self) -> None:
        super().draw()
        is_number = self.setting("minimum") is not None
        self._fields.setRowVisible(self._of_a_choice, not is_number)
        self._fields.setRowVisible(self._under_18, self.setting("under_18") is not None)
        for field in self._of_a_number:
            self._fields.setRowVisible(field, is_number)

    def _list_minors(self, is_age: bool) -> None:
        self.change("under_18", [] if is_age and self.setting("minimum") is None else None)
