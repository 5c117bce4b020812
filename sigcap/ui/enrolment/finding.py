"""The dialog in which a clerk finds one of a folder's enrolments by their own number for it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from sigcap.errors import SigcapError
from sigcap.flows.enrolment_folder import ListedEnrolment
from sigcap.flows.enrolment_words import OUTCOME_NAMES
from sigcap.flows.verification_words import shown_number
from sigcap.ui.widgets.dialogs import Dialog, form
from sigcap.ui.widgets.table import Column, TableView

_COLUMNS: list[Column[ListedEnrolment]] = [
    Column("Your number", lambda each: shown_number(each.clerk_number), 240),
    Column("Saved", lambda each: f"{each.saved:%Y-%m-%d %H:%M}", 160),
    Column("Verdict", lambda each: OUTCOME_NAMES[each.outcome]),
]


def find_enrolment(
    parent: QWidget, enrolments: Sequence[ListedEnrolment], then: Callable[[Path], object]
) -> None:
    """`then` is given the folder of the one that is chosen."""

    def narrow(typed: str) -> None:
        wanted = typed.strip().casefold()
        table.filter(lambda each: wanted in each.clerk_number.casefold())
        table.clearSelection()
        # Only a whole number selects, lest 17 be checked against 170. Of several, the latest.
        for each in enrolments:
            if wanted and wanted == each.clerk_number.casefold():
                table.select(each.folder.name)
                break

    def check() -> None:
        if table.selected is None:
            raise SigcapError("Type the whole number, or choose a row.")
        then(table.selected.folder)

    number = QLineEdit()
    number.textChanged.connect(narrow)
    table = TableView("Enrolments", _COLUMNS, lambda each: each.folder.name)
    table.placeholder = "No enrolment here has this number."
    table.setFixedHeight(240)
    table.show_rows(enrolments)
    dialog = Dialog(
        parent,
        "Find the enrolment",
        f"In {enrolments[0].folder.parent}",
        form(("Your number", number)),
        table,
        confirm="Check against it",
        action=check,
    )
    table.doubleClicked.connect(dialog.confirm_button.click)
