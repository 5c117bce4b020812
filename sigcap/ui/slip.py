"""A signer's slip, on a printer or as a PDF."""

from collections.abc import Callable
from html import escape
from itertools import count
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QFont, QPdfWriter, QTextDocument
from PySide6.QtPrintSupport import QPrinter, QPrinterInfo
from PySide6.QtWidgets import QWidget

from sigcap.errors import SigcapError
from sigcap.flows.slip import Slip, slip_for
from sigcap.study.study import Study
from sigcap.ui.printing import offer_pdf
from sigcap.ui.settings import Settings
from sigcap.ui.sheet_pdfs import usual_paper, write_pdf
from sigcap.ui.widgets.basics import button, row
from sigcap.ui.widgets.dialogs import Dialog, choice, form

_PRINTER_SETTING = "slip printer"


def offer_slip(parent: QWidget, study: Study, code: str) -> None:
    """Offer the printer that was last used. Without any printer, ask where to save a PDF."""
    slip = slip_for(study, code)
    if printers := printer_names():
        SlipDialog(parent, slip, printers, study.path.parent)
    else:
        _offer_as_pdf(parent, slip, study.path.parent)


class SlipDialog(Dialog):
    def __init__(self, parent: QWidget, slip: Slip, printers: list[str], folder: Path) -> None:
        self._slip, self._settings = slip, Settings()
        self.printer = choice((name, name) for name in printers)
        self.printer.setCurrentText(self._settings.text(_PRINTER_SETTING))
        self.pdf_button = button(
            "Save as PDF…", lambda: _offer_as_pdf(self, slip, folder, self.accept), "Ctrl+S"
        )
        super().__init__(
            parent,
            "Print the slip",
            "It has their code, any request to come back, your contact and their consent.",
            row((form(("Printer", self.printer)), 1), self.pdf_button),
            confirm="Print",
            action=self._print,
        )
        self.confirm_button.setFocus()

    def _print(self) -> None:
        name = self.printer.currentData()
        print_slip(open_printer(name), self._slip)
        self._settings.set(_PRINTER_SETTING, name)


def printer_names() -> list[str]:
    """The system's printers, its default first."""
    default = QPrinterInfo.defaultPrinterName()
    return sorted(QPrinterInfo.availablePrinterNames(), key=lambda name: name != default)


def open_printer(name: str) -> QPrinter:
    found = QPrinterInfo.printerInfo(name)
    if found.isNull():  # Qt would use another printer without a word.
        raise SigcapError(f"The printer {name} is no longer there: choose another, or save a PDF.")
    return QPrinter(found, QPrinter.PrinterMode.HighResolution)


def print_slip(printer: QPrinter, slip: Slip) -> None:
    printer.setDocName("sigcap slip")  # Not the code: others may see the printer's queue.
    _document(slip).print_(printer)
    if printer.printerState() is QPrinter.PrinterState.Error:
        raise SigcapError("The printer did not take the slip: try again, or save a PDF.")


def save_slip(path: Path, slip: Slip) -> None:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(usual_paper()[0])
    _document(slip).print_(writer)
    write_pdf(path, buffer)


def _offer_as_pdf(
    parent: QWidget, slip: Slip, folder: Path, saved: Callable[[], None] | None = None
) -> None:
    """Under a free name: not the code, which the next signer would see listed."""

    def save(path: Path) -> None:
        save_slip(path, slip)
        if saved:
            saved()

    paths = (folder / ("slip.pdf" if number == 1 else f"slip-{number}.pdf") for number in count(1))
    offer_pdf(parent, next(path for path in paths if not path.exists()), save)


def _document(slip: Slip) -> QTextDocument:
    parts = [
        _element("h2", slip.study),
        _element("p", slip.code, "font-size: 32pt; font-family: monospace"),
        _element("p", slip.keep_code),
        _element("p", slip.come_back, "font-size: 13pt; font-weight: bold"),
    ]
    if slip.contact:
        parts += [_element("h3", slip.contact_heading), _element("p", slip.contact)]
    if consent := slip.consent:
        rows = "".join(
            f"<tr>{_element('td', answer, 'font-weight: bold')}{_element('td', wording)}</tr>"
            for answer, wording in consent.answers
        )
        parts += ["<hr>", _element("h3", consent.heading), _element("p", consent.text)]
        parts.append(f"<table cellspacing='6'>{rows}</table>")
    document, font = QTextDocument(), QFont()
    font.setPointSize(11)  # The screen's size is in pixels, which on a printer are tiny.
    document.setDefaultFont(font)
    document.setHtml("".join(parts))
    return document


def _element(tag: str, text: str, style: str = "") -> str:
    lines = "<br>".join(map(escape, text.splitlines()))
    return f"<{tag} style='{style}'>{lines}</{tag}>" if text else ""
