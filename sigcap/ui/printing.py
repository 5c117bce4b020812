"""Offering a PDF to print: where to save it, and what a study must record of it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from sigcap.files import require_no_study
from sigcap.flows.paper import piles_for_session
from sigcap.languages import ENGLISH, Language, available_languages, load_language
from sigcap.languages.catalogues import full_name
from sigcap.study.study import Study
from sigcap.ui.sheet_pdfs import printable, save_frame_sheets, save_piles
from sigcap.ui.widgets.dialogs import Dialog, choice, form, pick_new_file


def offer_pdf(parent: QWidget, suggestion: Path, save: Callable[[Path], None]) -> None:
    """Ask where to save it, and open it in the viewer from which it can be printed."""

    def save_and_show(path: Path) -> None:
        save(path)
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    pick_new_file(parent, "Save a PDF, to print at 100 % (actual size)", suggestion, save_and_show)


def print_sheets(parent: QWidget, study: Study) -> None:
    """Ask for their language, and offer a PDF of enough sheets for one session."""
    languages = choice((full_name(code), code) for code in available_languages())
    languages.setCurrentIndex(max(languages.findData(study.protocol.language), 0))

    def offer() -> None:
        language = load_language(languages.currentData())
        save = partial(save_piles, piles=piles_for_session(study.protocol), language=language)
        offer_pdf(parent, study.path.with_name("sheets.pdf"), save)

    text, fields = "Enough sheets for one session.", form(("The signer's language", languages))
    Dialog(parent, "Print sheets", text, fields, confirm="Save as PDF…", action=offer)


def print_target(
    parent: QWidget, study: Study, code: str, take_id: str, language: Language = ENGLISH
) -> None:
    """Offer a PDF of one sheet with a take to trace, which the signer `code` wrote."""
    save = partial(save_target, study=study, code=code, take_id=take_id, language=language)
    offer_pdf(parent, study.path.with_name("target.pdf"), save)


def save_target(
    path: Path, study: Study, code: str, take_id: str, language: Language = ENGLISH
) -> None:
    signature = printable(study.takes.signature(take_id))
    require_no_study(path)
    # Logged before it exists, so that its signer's withdrawal misses no copy.
    study.copies.log(path, "printable PDF", [code])
    save_frame_sheets(path, study.protocol.sheet, target=signature, language=language)
