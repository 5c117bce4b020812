"""The review's two menus, which write a report and save or adopt a reference."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from sigcap.flows.review.state import Review, StudyReview
from sigcap.ui.widgets.basics import button

_REFERENCES = "References (*.json)"


def report_button(parent: QWidget, review: Review) -> QPushButton:
    def write(signatures: bool) -> None:
        if path := _save_as(parent, review, "report.html", "Web pages (*.html)"):
            # The dialog has asked before choosing a file that exists.
            review.write_report(path, signatures=signatures, overwrite=path.exists())

    choices = {
        "&Without signatures…": partial(write, False),
        "With &example signatures of those who agreed…": partial(write, True),
    }
    return _menu_button("Report", "Ctrl+R", choices, primary=True)


def reference_button(parent: QWidget, review: Review) -> QPushButton:
    def save() -> None:
        if path := _save_as(parent, review, "reference.json", _REFERENCES):
            review.save_reference(path)

    def adopt(study: StudyReview) -> None:
        folder = str(review.location.path.parent)
        name, _ = QFileDialog.getOpenFileName(parent, "Adopt a reference", folder, _REFERENCES)
        if name:
            study.adopt_reference(Path(name))

    choices: dict[str, Callable[[], None]] = {"&Save these signers as a reference…": save}
    if isinstance(review, StudyReview):
        choices["&Adopt a saved reference…"] = partial(adopt, review)
        choices["Use the &built-in reference"] = partial(review.adopt_reference, None)
    return _menu_button("Boundaries", "Ctrl+B", choices)


def _menu_button(
    text: str, key: str, choices: Mapping[str, Callable[[], None]], *, primary: bool = False
) -> QPushButton:
    made = button(text, lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())), key)
    made.setProperty("primary", primary)
    menu = QMenu(made)
    for caption, action in choices.items():
        menu.addAction(caption, action)
    return made


def _save_as(parent: QWidget, review: Review, ending: str, kinds: str) -> Path | None:
    source = review.location.path.resolve()
    suggestion = source.with_name(f"{source.stem}-{ending}")
    name, _ = QFileDialog.getSaveFileName(parent, "Save as", str(suggestion), kinds)
    return Path(name) if name else None
