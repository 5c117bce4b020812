"""The dialogs of a study's screen. Each asks the operator, and passes the answer to OpenStudy."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from sigcap.flows import study_words
from sigcap.flows.messages import counted
from sigcap.flows.open_study import OpenStudy
from sigcap.formats.options import ReadOptions
from sigcap.study.overview import SignerProgress
from sigcap.study.signers import Signer
from sigcap.study.withdrawal import Withdrawal
from sigcap.ui.reading import ReadingDialog
from sigcap.ui.shell import Shell
from sigcap.ui.widgets.dialogs import (
    Dialog,
    choice,
    folder_field,
    form,
    listing,
    pick_folder,
    secret_field,
)

# The Study menu


def choose_import(parent: Shell, flow: OpenStudy) -> None:
    pick_folder(parent, "Import a data-set folder", lambda path: import_paths(parent, flow, [path]))


def import_paths(shell: Shell, flow: OpenStudy, paths: Sequence[Path]) -> None:
    def report(lines: list[str]) -> None:
        Dialog(shell, "Import", lines[0], *listing(lines[1:]))

    def start(options: ReadOptions) -> None:
        flow.import_paths(paths, report, options)

    title = f"Import {paths[0].name if len(paths) == 1 else counted(len(paths), 'item')}"
    caution = "An import cannot be undone."
    ReadingDialog(shell, title, paths, shell.run_job, confirm="Import", then=start, caution=caution)


def choose_backup_folder(parent: QWidget, flow: OpenStudy) -> None:
    folder = QLineEdit(str(flow.study.backups.folder))
    Dialog(
        parent,
        "Backups",
        f"The study is copied now and after each visit, and the latest {flow.study.backups.KEPT} "
        "copies are kept. "
        "A folder on another disk is safest.",
        form(("Folder", folder_field(folder))),
        confirm="Use this folder",
        action=lambda: flow.set_backup_folder(folder.text()),
    )


def repair(parent: QWidget, flow: OpenStudy) -> None:
    flow.repair(lambda done: Dialog(parent, "Check and repair", "\n".join(done.summary())))


def change_passphrase(parent: QWidget, flow: OpenStudy) -> None:
    def changed(missed: list[Path]) -> None:
        lines = [f"Left as it was; delete it unless another copy needs it: {at}" for at in missed]
        Dialog(
            parent,
            "Passphrase",
            "The study and its backups are encrypted with it.",
            *listing(lines),
        )

    new, again = secret_field(), secret_field()
    Dialog(
        parent,
        "Passphrase",
        "It encrypts the study and its backups. If it is forgotten, the study is lost.",
        form(("New passphrase", new), ("Once more", again)),
        confirm="Change",
        action=lambda: flow.change_passphrase(new.text(), again.text(), changed),
    )


def choose_station(parent: QWidget, flow: OpenStudy) -> None:
    prefix = QLineEdit(flow.study.station)
    Dialog(
        parent,
        "Station prefix",
        "These letters start every code issued from now on. Give each computer that collects into "
        "a copy of this study its own, so that no two people get the same code.",
        form(("Prefix", prefix)),
        confirm="Use this prefix",
        action=lambda: flow.set_station(prefix.text()),
    )


def close_or_reopen(parent: QWidget, flow: OpenStudy) -> None:
    if flow.study.is_closed:
        flow.reopen_collection()
        return
    gaps = study_words.gaps(flow.study.overview.all_progress())
    Dialog(
        parent,
        "Close the collection",
        "No more signers or takes are accepted until you reopen it. "
        + ("These gaps remain:" if gaps else "It has no gaps."),
        *listing(gaps),
        confirm="Close the collection",
        action=flow.close_collection,
    )


# For one person


def ask_to_start_early(
    parent: QWidget, person: SignerProgress, start_visit: Callable[[str, bool], None]
) -> None:
    code = person.signer.code
    early = choice((("Only make up for what is missing", False), ("Start it early", True)))
    Dialog(
        parent,
        "The next session is not due yet",
        f"{code} is due back on {person.due_back}.",
        form(("Today", early)),
        confirm="Start visit",
        action=lambda: start_visit(code, early.currentData()),
    )


def reassign(parent: QWidget, flow: OpenStudy, signer: Signer) -> None:
    visits = choice(
        (f"{visit.started:%Y-%m-%d %H:%M}, {counted(visit.takes, 'take')}", visit.id)
        for visit in flow.reassignable_visits(signer)
    )
    right_code = QLineEdit()
    Dialog(
        parent,
        "Reassign a visit",
        f"Give a visit that was filed under {signer.code} to the person who made it.",
        form(("Visit", visits), ("Right code", right_code)),
        confirm="Reassign",
        action=lambda: flow.reassign(visits.currentData(), right_code.text()),
    )


def withdraw(parent: QWidget, flow: OpenStudy, code: str) -> None:
    def report(withdrawal: Withdrawal) -> None:
        Dialog(
            parent,
            f"{code} has withdrawn",
            f"Erased: {counted(withdrawal.own_takes, 'take')} of theirs and "
            f"{counted(withdrawal.imitations, 'imitation')} of their signature.",
            *listing(withdrawal.left_to_do),
        )

    confirmation = QLineEdit()
    Dialog(
        parent,
        f"Withdraw {code}",
        "This erases all that they wrote and every imitation of their signature, from the "
        "study and from its backups. It cannot be undone.",
        form(("Their code, to confirm", confirmation)),
        confirm="Erase for good",
        action=lambda: flow.withdraw(code, confirmation.text(), report),
    )
