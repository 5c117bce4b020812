import shutil
import subprocess
import unicodedata

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from sigcap.errors import SigcapError
from sigcap.flows.slip import slip_for
from sigcap.ui import slip
from sigcap.ui.visit.screen import VisitScreen
from tests.study.collecting import ALL, new_study, short, write
from tests.ui.driving import dialog, press


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")
    return " ".join(unicodedata.normalize("NFKC", text).split())  # Ligatures become letters.


@pytest.fixture
def study(tmp_path):
    protocol = short(
        contact="Room <12>\nlab@example.org", prompts={"slip": "Keep <b>this</b> & go"}
    )
    with new_study(tmp_path, protocol=protocol) as study:
        yield study


@pytest.fixture
def finished(shell, study, printers, tmp_path, monkeypatch):
    """The screen of a first signer who has done all. Each printer writes a PDF under its name."""

    def open_pdf_printer(name):
        printer = QPrinter(QPrinter.HighResolution)
        printer.setOutputFileName(str(tmp_path / f"{name}.pdf"))
        return printer

    monkeypatch.setattr(slip, "open_printer", open_pdf_printer)
    monkeypatch.setattr(shell.live_worker, "run", lambda *_: None)
    monkeypatch.setattr("sigcap.flows.live_checks.LiveChecks.is_busy", False)
    printers += ["office", "desk", "missing/folder"]
    code = study.signers.enrol(ALL).code
    for _ in range(4):
        write(study, code)
    shell.push(screen := VisitScreen(shell, study, code, lambda: None))
    return screen


def test_finishing_prints_all_that_the_signer_needs(qtbot, shell, study, finished, tmp_path):
    code, form = finished.visit.code, study.protocol.consent
    assert "We need you again" in finished.signer_view.hint.text()
    shell.settings.set("slip printer", "desk")
    press(shell, "Return")
    QTest.keyClick(dialog(shell).focusWidget(), Qt.Key_Return)
    qtbot.waitUntil(lambda: not finished.is_open)
    printed = text_of(tmp_path / "desk.pdf")
    wanted = code, "Keep <b>this</b> & go", "Room <12> lab@example.org", "We need you again"
    for text in (*wanted, "(version 1)", " ".join(form.text.split()), f"Yes {form.forged}"):
        assert text in printed


def test_a_printer_that_fails_leaves_the_pdf_on_offer(
    qtbot, shell, finished, tmp_path, monkeypatch
):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    code = finished.visit.code
    press(shell, "Return")
    offer = dialog(shell)
    offer.printer.setCurrentText("missing/folder")
    offer.confirm_button.click()
    assert "did not take the slip" in offer.problem.text()
    offer.pdf_button.click()
    offer.findChild(QFileDialog).accept()
    qtbot.waitUntil(lambda: not finished.is_open)
    assert code in text_of(tmp_path / "slip.pdf")


def test_a_printer_that_has_gone_is_named():
    with pytest.raises(SigcapError, match="desk is no longer there"):
        slip.open_printer("desk")


def test_a_long_consent_runs_on_to_further_pages(study, tmp_path):
    clauses = [f"Clause {number}." for number in range(150)]
    study.amend(study.protocol.adjusted(consent={"version": "2", "text": "\n".join(clauses)}))
    slip.save_slip(tmp_path / "slip.pdf", slip_for(study, study.signers.enrol(ALL).code))
    saved = text_of(tmp_path / "slip.pdf")
    assert all(clause in saved for clause in clauses)
