"""The table of a study's people, with its search box and the actions for the selected person."""

from collections.abc import Callable, Sequence
from datetime import date
from operator import attrgetter

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from sigcap.flows import study_words
from sigcap.flows.open_study import OpenStudy, is_early
from sigcap.study.overview import SignerProgress
from sigcap.ui.slip import offer_slip
from sigcap.ui.study import dialogs
from sigcap.ui.study.visits import VisitLauncher
from sigcap.ui.widgets.basics import add_action, button, column, menu_button, row
from sigcap.ui.widgets.table import Column, TableView

_EMPTY_STUDY_HINT = "Choose New signer when the first person sits down."


def _count_column(title: str, field: str) -> Column[SignerProgress]:
    count = attrgetter(field)
    return Column(title, lambda person: str(count(person)), 88, count)


_COLUMNS: list[Column[SignerProgress]] = [
    Column("Code", lambda person: person.signer.code, 100),
    _count_column("Own\nsignatures", "genuine"),
    _count_column("Forgeries\nof them", "forgeries"),
    _count_column("Forgeries\nby them", "forgeries_made"),
    Column("Status", study_words.status),
]


class People(QWidget):
    def __init__(self, flow: OpenStudy, visits: VisitLauncher) -> None:
        super().__init__()
        self._flow, self._visits = flow, visits
        self.search = QLineEdit(placeholderText="Coming back? Type their code")
        self.search.setAccessibleName("Find a code")
        self.search.textChanged.connect(self._filter)
        self.table = TableView("People", _COLUMNS, lambda person: person.signer.code, wraps=True)
        self.table.selection_changed.connect(self._enable_buttons)
        self.table.doubleClicked.connect(self._for_selected(self._visit))
        menu = QMenu(self)
        for text, action in (
            ("Print their &slip…", self._slip),
            ("Change their &consent or replies…", self._consent),
            ("&Reassign a visit…", self._reassign),
            ("&Withdraw and erase…", self._withdraw),
        ):
            add_action(menu, text, self._for_selected(action))
        self.visit_button = button("Start visit", self._for_selected(self._visit), "Enter")
        self._more = menu_button("More", menu, "F4")
        self.setLayout(column(row((self.search, 1), self.visit_button, self._more), self.table))
        self._enable_buttons()

    def show_people(self, everyone: Sequence[SignerProgress]) -> None:
        self.table.placeholder = "Nobody has this code." if everyone else _EMPTY_STUDY_HINT
        self.table.show_rows(everyone[::-1])

    def focus_search(self) -> None:
        self.search.clear()
        self.search.setFocus()

    def _filter(self, typed: str) -> None:
        is_wanted = self._flow.code_finder(typed)
        self.table.filter(lambda person: is_wanted(person.signer.code))
        if typed.strip() and len(self.table.rows) == 1:
            self.table.selectRow(0)

    def _enable_buttons(self) -> None:
        for control in (self.visit_button, self._more):
            control.setEnabled(self.table.selected is not None)

    def _for_selected(self, action: Callable[[SignerProgress], None]) -> Callable[[], None]:
        def act() -> None:
            if person := self.table.selected:
                action(person)

        return act

    def _visit(self, person: SignerProgress) -> None:
        if is_early(person, date.today()):
            dialogs.ask_to_start_early(self, person, self._visits.start_visit)
        else:
            self._visits.start_visit(person.signer.code)

    def _slip(self, person: SignerProgress) -> None:
        offer_slip(self, self._flow.study, person.signer.code)

    def _consent(self, person: SignerProgress) -> None:
        self._visits.ask_consent(person.signer.code)

    def _reassign(self, person: SignerProgress) -> None:
        dialogs.reassign(self, self._flow, person.signer)

    def _withdraw(self, person: SignerProgress) -> None:
        dialogs.withdraw(self, self._flow, person.signer.code)
