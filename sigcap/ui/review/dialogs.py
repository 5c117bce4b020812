"""The review's dialogs, about a take or the report, and its menu of norms."""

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
    def write(with_signatures: bool, path: Path) -> None:
        # The file dialog has already asked whether to overwrite.
        review.write_report(path, signatures=with_signatures, overwrite=path.exists())

    def pick() -> None:
        then = partial(write, signatures.isChecked())
        pick_new_file(parent, "Save the report", _suggested_path(review, "report.html"), then)

    whose = " of signers who agreed to publication" if isinstance(review, StudyReview) else ""
    signatures = QCheckBox(f"Show example signatures{whose}")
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
    Dialog(parent, "History of this take", f"{take.title} · {take.caption}", *listing(lines))


def norms_menu(parent: QWidget, review: Review) -> QMenu:
    """Shows which norms are in use, and offers to save or change them."""

    def show_name() -> None:
        name = review.norms.name.replace("&", "&&") if review.norms else "not known yet"
        heading.setText(f"Boundaries between the animals: {name}")

    def save() -> None:
        suggestion = _suggested_path(review, "norms.json")
        pick_new_file(parent, "Save norms", suggestion, review.save_norms)

    menu = QMenu(parent)
    heading = menu.addAction("")
    heading.setEnabled(False)
    menu.aboutToShow.connect(show_name)
    add_action(menu, "&Save these signers as norms…", save)
    if isinstance(review, StudyReview):
        adopt = review.adopt_norms
        choose = partial(pick_file, parent, "Adopt norms", "*.json", adopt)
        add_action(menu, "&Adopt saved norms for this study…", choose)
        add_action(menu, "Go &back to this study's own norms", partial(adopt, None))
    return menu


def _suggested_path(review: Review, ending: str) -> Path:
    source = review.location.path.resolve()
    return source.parent / f"{source.stem}-{ending}"
