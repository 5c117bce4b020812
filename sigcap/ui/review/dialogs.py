"""The questions that the review asks: about a take, the report, and the reference."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QWidget

from sigcap.flows.review.state import Review, StudyReview
from sigcap.flows.review.takes import ReviewedTake
from sigcap.ui.widgets.basics import add_action
from sigcap.ui.widgets.dialogs import Dialog, form, listing, pick_file, pick_new_file


def ask_to_exclude(parent: QWidget, review: StudyReview, take: ReviewedTake) -> None:
    reason = QLineEdit()
    Dialog(
        parent,
        "Exclude this take",
        "It stays in the study and can be restored, but no longer counts. Leave takes that are "
        "merely poor in: dropping them biases the database.",
        form(("Reason", reason)),
        confirm="Exclude",
        action=lambda: review.exclude(take.id, reason.text()),
    )
    reason.setFocus()


def ask_for_note(parent: QWidget, review: StudyReview, take: ReviewedTake) -> None:
    note = QLineEdit(take.record.note if take.record else "")
    Dialog(
        parent,
        "Note on this take",
        "It is kept in the study. Name nobody in it.",
        form(("Note", note)),
        confirm="Save",
        action=lambda: review.annotate(take.id, note.text()),
    )
    note.setFocus()


def ask_for_report(parent: QWidget, review: Review) -> None:
    def write(shown: bool, path: Path) -> None:
        # The file dialog has asked before choosing a file that exists.
        review.write_report(path, signatures=shown, overwrite=path.exists())

    def pick() -> None:
        then = partial(write, signatures.isChecked())
        pick_new_file(parent, "Save the report", _beside(review, "report.html"), then)

    agreed = " of signers who agreed to publication" * isinstance(review, StudyReview)
    signatures = QCheckBox(f"Show example signatures{agreed}")
    Dialog(
        parent,
        "Write a report",
        "One HTML file with the counts, the menagerie and the verifiers' error rates, and a "
        "folder beside it with the tables as CSV.",
        signatures,
        confirm="Save as…",
        action=pick,
    )


def show_history(parent: QWidget, review: StudyReview, take: ReviewedTake) -> None:
    lines = [*review.history(take.id), "", *(take.remarks or ["No findings."])]
    Dialog(parent, "History of this take", f"{take.title} · {take.facts}", *listing(lines))


def norms_menu(parent: QWidget, review: Review) -> QMenu:
    """A reference holds the boundaries between the animals."""

    def name_it() -> None:
        name = review.norms.name.replace("&", "&&") if review.norms else "not known yet"
        in_force.setText(f"Boundaries between the animals: {name}")

    def save() -> None:
        suggestion = _beside(review, "reference.json")
        pick_new_file(parent, "Save a reference", suggestion, review.save_norms)

    menu = QMenu(parent)
    in_force = menu.addAction("")
    in_force.setEnabled(False)
    menu.aboutToShow.connect(name_it)
    add_action(menu, "&Save these signers as a reference…", save)
    if isinstance(review, StudyReview):
        adopt = review.adopt_norms
        choose = partial(pick_file, parent, "Adopt a reference", "*.json", adopt)
        add_action(menu, "&Adopt a saved reference for this study…", choose)
        add_action(menu, "Go back to the &built-in reference", partial(adopt, None))
    return menu


def _beside(review: Review, ending: str) -> Path:
    source = review.location.path.resolve()
    return source.parent / f"{source.stem}-{ending}"
