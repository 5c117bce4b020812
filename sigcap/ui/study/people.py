"""The people of a study, and what can be done for one of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from sigcap.errors import SigcapError
from sigcap.flows import study_words
from sigcap.flows.study_words import counted
from sigcap.study import withdrawal
from sigcap.study.overview import SignerProgress
from sigcap.study.reassigning import reassign_visit
from sigcap.ui.study.desk import Desk
from sigcap.ui.study.paper import print_slip
from sigcap.ui.widgets.basics import add_action, button, column, menu_button, row
from sigcap.ui.widgets.dialogs import Dialog, choice, form, listing
from sigcap.ui.widgets.table import Column, TableView

_NOBODY = "Choose New signer when the first person sits down."
_COLUMNS: list[Column[SignerProgress]] = [
    Column("Code", lambda each: each.signer.code, 100),
    Column("Signatures", lambda each: str(each.genuine), 100, lambda each: each.genuine),
    Column("Forgeries", lambda each: str(each.forgeries), 95, lambda each: each.forgeries),
    Column("Status", study_words.status),
]


class People(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.search = QLineEdit(placeholderText="Coming back? Type their code")
        self.search.setAccessibleName("Find a code")
        self.search.textChanged.connect(self._filter)
        self.table = TableView("People", _COLUMNS, lambda each: each.signer.code)
        self.table.selection_changed.connect(self._enable)
        self.table.doubleClicked.connect(self._for_selected(self._visit))
        menu = QMenu(self)
        for text, action in (
            ("Print their &slip…", self._slip),
            ("Change their &consent…", self._consent),
            ("&Reassign a visit…", self._reassign),
            ("&Withdraw and erase…", self._withdraw),
        ):
            add_action(menu, text, self._for_selected(action))
        self.visit_button = button("Start visit", self._for_selected(self._visit), "Enter")
        self._more = menu_button("More", menu, "F4")
        self.setLayout(column(row((self.search, 1), self.visit_button, self._more), self.table))
        self._enable()

    def show_people(self, standings: Sequence[SignerProgress]) -> None:
        self.table.placeholder = "Nobody has this code." if standings else _NOBODY
        self.table.show_rows(standings[::-1])

    def await_code(self) -> None:
        self.search.clear()
        self.search.setFocus()

    def _filter(self, typed: str) -> None:
        wanted = typed.strip().upper()
        with suppress(SigcapError):
            wanted = self._desk.study.signers.get(typed).code.upper()
        self.table.filter(lambda each: wanted in each.signer.code.upper())
        if wanted and len(self.table.rows) == 1:
            self.table.selectRow(0)

    def _enable(self) -> None:
        for each in (self.visit_button, self._more):
            each.setEnabled(self.table.selected is not None)

    def _for_selected(self, action: Callable[[SignerProgress], object]) -> Callable[[], object]:
        return lambda: self.table.selected and action(self.table.selected)

    def _visit(self, person: SignerProgress) -> None:
        code, due = person.signer.code, person.due_back
        if due is None or due <= date.today():
            self._desk.start_visit(code)
            return
        plan = choice((("Only make up for what is missing", False), ("Start it early", True)))
        Dialog(
            self,
            "The next session is not due yet",
            f"{code} is due back on {due}.",
            form(("Today", plan)),
            confirm="Start visit",
            action=lambda: self._desk.start_visit(code, plan.currentData()),
        )

    def _slip(self, person: SignerProgress) -> None:
        print_slip(self, self._desk.study, person.signer.code)

    def _consent(self, person: SignerProgress) -> None:
        self._desk.ask_consent(person.signer.code)

    def _reassign(self, person: SignerProgress) -> None:
        def move() -> None:
            reassign_visit(study, visits.currentData(), code.text())
            self._desk.changed.emit()
            self._desk.measure()

        study = self._desk.study
        with_takes = [visit for visit in study.overview.visits(person.signer) if visit.takes]
        if not with_takes:
            raise SigcapError(f"{person.signer.code} has no visit with takes.")
        visits = choice(
            (f"{visit.started:%Y-%m-%d %H:%M}, {counted(visit.takes, 'take')}", visit.id)
            for visit in reversed(with_takes)
        )
        code = QLineEdit()
        Dialog(
            self,
            "Reassign a visit",
            f"Give a visit that was filed under {person.signer.code} to the person who made it.",
            form(("Visit", visits), ("Right code", code)),
            confirm="Reassign",
            action=move,
        )

    def _withdraw(self, person: SignerProgress) -> None:
        def erase() -> None:
            if typed.text().strip().upper() != code.upper():
                raise SigcapError(f"Type {code} to confirm.")
            self._desk.lend("Erasing", partial(withdrawal.withdraw, code=code), report)

        def report(done: withdrawal.Withdrawal) -> None:
            self._desk.measure()
            Dialog(
                self,
                f"{code} has withdrawn",
                f"Erased: {counted(done.own_takes, 'take')} of theirs and "
                f"{counted(done.imitations, 'imitation')} of their signature.",
                *listing(done.left_to_do),
            )

        code, typed = person.signer.code, QLineEdit()
        Dialog(
            self,
            f"Withdraw {code}",
            "This erases all that they wrote and every imitation of their signature, from the "
            "study and from its backups. It cannot be undone.",
            form(("Their code, to confirm", typed)),
            confirm="Erase for good",
            action=erase,
        )
