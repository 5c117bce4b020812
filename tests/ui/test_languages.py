"""The real screens in other languages. In the pseudo-language, any letter a to z is English."""

import re
from dataclasses import astuple

import pytest
from babel.messages import Catalog
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QGraphicsTextItem,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QTableView,
    QWidget,
)

from sigcap.flows.enrolment_folder import read_enrolment
from sigcap.flows.slip import slip_for
from sigcap.flows.training.state import Training
from sigcap.flows.visit_state import Phase
from sigcap.languages import load_language
from sigcap.languages.catalogues import lab_folder
from sigcap.languages.lab_files import catalogue_file
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import printing, sheet_pdfs
from sigcap.ui.enrolment.screen import EnrolmentScreen
from sigcap.ui.enrolment.verification import VerificationScreen
from sigcap.ui.study.home import StudyScreen
from sigcap.ui.training.screen import TrainingScreen, train_in
from tests.engine.checks.takes import LINE, slowed
from tests.flows.runner import run_now
from tests.pens.offscreen import OffscreenPen
from tests.phrasebook import phrases
from tests.study.collecting import ALL, new_study, short, visit
from tests.ui.driving import answer, dialog, press

PSEUDO = "kk"  # Any code will do whose own name and months are not in Latin letters.
SIGNER = SyntheticSigner(14, duration=1.6)
OWN = SIGNER.sign(6)
(FORGERY,) = SyntheticSigner(3).forge(SIGNER, 0.2, 1)


@pytest.fixture(autouse=True)
def engine_in_process(shell, monkeypatch):
    monkeypatch.setattr(shell.live_worker, "run", run_now)


@pytest.fixture
def pseudo():
    def disguised(template):
        return re.sub(r"(\{\w+).*?\}|[A-Za-z]", lambda m: m[1] + "}" if m[1] else "ж", template)

    catalogue = Catalog(PSEUDO)
    for english in phrases():
        forms = tuple(map(disguised, english))
        catalogue.add(*((english, forms) if len(english) > 1 else (english[0], forms[0])))
    (lab_folder() / f"{PSEUDO}.po").write_bytes(catalogue_file("", catalogue))
    return load_language(PSEUDO)


@pytest.fixture
def english_in(monkeypatch):
    """Gives the texts with an English word that these widgets show or paint."""
    painted, draw = [], QPainter.drawText

    def draw_and_note(painter, *arguments):
        painted.append(arguments[-1])
        draw(painter, *arguments)

    def english(*roots):
        painted.clear()
        shown = []
        for root in roots:
            root.grab()
            widgets = (each for each in (root, *root.findChildren(QWidget)) if each.isVisible())
            shown += [text for widget in widgets for text in texts_of(widget)]
        assert shown
        not_words = r"\(Ctrl\+\w\)|Test pen|Hz|^i$"  # Keys, the device, a notice's symbol.
        texts = {
            text for text in shown + painted if re.search("[a-z]", re.sub(not_words, "", text))
        }
        return {text.partition("  (")[0] for text in texts}

    monkeypatch.setattr(QPainter, "drawText", draw_and_note)
    return english


def texts_of(widget):
    if isinstance(widget, QLabel | QAbstractButton):
        yield widget.text()
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QLineEdit):
        yield widget.placeholderText()
    elif isinstance(widget, QGraphicsView):
        items = widget.scene().items()
        yield from (each.toPlainText() for each in items if isinstance(each, QGraphicsTextItem))
    elif isinstance(widget, QTableView):
        model = widget.model()
        for column in range(model.columnCount()):
            yield model.headerData(column, widget.horizontalHeader().orientation())
            yield from (model.index(row, column).data() for row in range(model.rowCount()))


def open_study(shell, tmp_path, **settings):
    study = new_study(tmp_path, "ж", protocol=short(**settings))
    shell.push(home := StudyScreen(shell, study))
    return home, study


def test_a_visit_shows_the_signer_no_english(shell, tmp_path, pseudo, english_in):
    _, study = open_study(
        shell,
        tmp_path,
        sets=["genuine", "forgery"],
        genuine_per_set=5,
        forgeries_per_set=1,
        sessions=2,
        days_between_sessions=7,
    )
    visit(study, study.signers.enrol(ALL).code)
    press(shell, "F2")
    form = shell.screens[-1]
    form.language_button.choose(PSEUDO)
    form.about.details["age_band"].entry.setCurrentIndex(1)
    assert english_in(form) == set()
    form.agree.click()
    form.guardian.click()
    press(shell, "Return")
    screen = shell.screens[-1]
    pen, flow, view = OffscreenPen(screen.pad), screen.visit, screen.signer_view
    pen.sign(LINE)
    assert "straight line" in screen.status_line.status.text()
    assert view.advice.text()
    assert view.advice.visibleRegion().boundingRect() == view.advice.rect()
    for step in (LINE, *OWN[:5], "Return", slowed(FORGERY, 2), "Return", FORGERY):
        if isinstance(step, str):
            press(shell, step)
        else:
            pen.sign(step)
        while flow.queries:
            answer(shell, "K")
        assert english_in(view, screen.panel, screen.side.curves) == set()
    assert flow.phase is Phase.DONE
    assert flow.takes[0].findings[0].message.startswith("The take is a straight line")
    signer = study.signers.get(flow.code)
    assert signer.consent_language == study.overview.visits(signer)[-1].language == PSEUDO


def test_enrolment_and_verification_keep_english_for_the_clerks_buttons(
    shell, tmp_path, pseudo, english_in
):
    shell.push(screen := EnrolmentScreen(shell, language=pseudo))
    press(shell, "F12")
    pen = OffscreenPen(screen.signing.pad)
    for take in (LINE, *OWN[:4]):
        pen.sign(take)
        assert english_in(screen) == set()
    pen.sign(OWN[4])
    clerks = {"Look at the next", "Try to forge it", "Overrule…", "Save…", "Next person"}
    clerks |= {"Your number", "Optional: saved with the five"}
    assert {text for text in english_in(screen) if not text.startswith("Replace")} == clerks
    record = screen.flow.record
    assert record.as_json()["reason"].isascii()
    screen.language_button.choose("en")
    assert screen.verdict.reason.text() == record.verdict.reason

    enrolment = read_enrolment(record.save_under(tmp_path))
    shell.push(screen := VerificationScreen(shell, enrolment, language=pseudo))
    assert english_in(screen) == set()
    OffscreenPen(screen.signing.pad).sign(FORGERY)
    clerks = {"Show the enrolled signature", "Sign again", "Finish"}
    assert english_in(screen) == {*clerks, "Turn the screen away first. It ends the signing."}


def test_training_shows_no_english(shell, tmp_path, pseudo, english_in):
    home, study = open_study(shell, tmp_path)
    train_in(shell, study, home.visits.start_visit, "ж", pseudo)
    press(shell, "Return")
    assert shell.screens[-1].problem.text()
    assert english_in(shell.screens[-1]) == set()
    shell.push(TrainingScreen(shell, Training(language=pseudo)))
    assert english_in(shell.screens[-1]) == set()
    press(shell, "Return")
    screen = shell.screens[-1]
    for stage in "13":
        press(shell, stage)
        OffscreenPen(screen.pad).sign(slowed(screen.practice.lesson.shown, 1.5))
        assert screen.practice.feedback
        assert english_in(screen) == set()


def test_a_returning_signer_keeps_their_language_unless_it_is_changed(shell, tmp_path):
    home, study = open_study(shell, tmp_path)
    signer = study.signers.enrol(ALL, language="es")
    for prompt, change in (("Haga su", "de"), ("Ihre eigene", "fr")):
        home.visits.start_visit(signer.code)
        screen = shell.screens[-1]
        assert prompt in screen.signer_view.prompt.text()
        screen.language_button.choose(change)
        OffscreenPen(screen.pad).sign(LINE)
        assert not screen.language_button.isVisible()
        shell.pop()
    assert [each.language for each in study.overview.visits(signer)] == ["de", "fr"]


def test_a_language_that_this_station_lacks_stops_no_visit(shell, tmp_path):
    home, study = open_study(shell, tmp_path)
    home.visits.start_visit(study.signers.enrol(ALL, language="it").code)
    assert shell.screens[-1].signer_view.prompt.text().startswith("Sign your own")
    assert "no language 'it'" in shell.toast.text()


def test_a_labs_untranslated_consent_is_shown_and_recorded_as_it_is(shell, tmp_path):
    _, study = open_study(shell, tmp_path, consent={"version": "A", "text": "We film you."})
    press(shell, "F2")
    form = shell.screens[-1]
    form.language_button.choose("de")
    assert form.text.text() == "We film you."
    assert "German: your consent form" in shell.toast.text()
    form.agree.click()
    press(shell, "Return")
    (signer,) = study.signers.all()
    assert (signer.consent_language, study.overview.visits(signer)[0].language) == ("en", "de")


def test_the_list_works_by_key_and_mouse_while_the_pad_is_armed(shell):
    shell.push(screen := EnrolmentScreen(shell, kiosk=True))
    menu = screen.language_button.menu
    press(shell, "Ctrl+L")
    (french,) = (each for each in menu.actions() if "French, model-translated" in each.text())
    QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(french).center())
    assert (screen.signing.prompt.text()[:15], menu.isVisible()) == ("Votre signature", False)
    assert not screen.signing.pad.writing


def test_sheets_and_the_slip_are_in_the_signers_language(shell, tmp_path, pseudo, monkeypatch):
    headings = []
    monkeypatch.setattr(printing, "offer_pdf", lambda parent, path, save: save(path))
    monkeypatch.setattr(sheet_pdfs, "_draw_outline_and_ruler", lambda *a: headings.append(a[-1]))
    home, study = open_study(shell, tmp_path, language="de")
    printing.print_sheets(home, study)
    dialog(shell).confirm_button.click()
    assert headings[0].endswith("Blatt 1")
    slip = slip_for(study, study.signers.enrol(ALL, language=PSEUDO).code)
    texts = [*astuple(slip)[:-1], slip.consent.heading, slip.consent.text]
    assert not re.search("[a-z]", "".join([*texts, *map("".join, slip.consent.answers)]))
