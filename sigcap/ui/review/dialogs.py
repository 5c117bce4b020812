"""The questions that the review asks: about a take, the report, and the reference."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from sigcap.flows.review.state import Review, StudyReview
from sigcap.flows.review.takes import ReviewedTake
from sigcap.ui.widgets.dialogs import Dialog, choice, form, pick_file, pick_new_file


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


def ask_for_reference(parent: QWidget, review: Review) -> None:
    actions: dict[str, Callable[[], None]] = {
        "Save these signers as a reference…": lambda: pick_new_file(
            parent, "Save a reference", _beside(review, "reference.json"), review.save_reference
        )
    }
    if isinstance(review, StudyReview):
        adopt = review.adopt_reference
        actions["Adopt a saved reference for this study…"] = partial(
            pick_file, parent, "Adopt a reference", "*.json", adopt
        )
        actions["Go back to the built-in reference"] = partial(adopt, None)
    what = choice((caption, caption) for caption in actions)
    now = review.reference
    in_force = f"\n\nIn force: {now.name} ({now.origin})." if now else ""
    Dialog(
        parent,
        "Reference",
        f"A reference holds the boundaries between the animals.{in_force}",
        form(("Do this", what)),
        confirm="Continue",
        action=lambda: actions[what.currentData()](),
    )
    what.setFocus()


def _beside(review: Review, ending: str) -> Path:
    source = review.location.path.resolve()
    return source.parent / f"{source.stem}-{ending}"
