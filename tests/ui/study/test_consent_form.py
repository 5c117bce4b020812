import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QCheckBox

from sigcap.study.signers import Consent
from sigcap.ui.settings import Settings
from sigcap.ui.study.consent import ConsentScreen
from sigcap.ui.study.home import StudyScreen
from tests.study.collecting import ALL, QUESTIONS, new_study, short
from tests.ui.driving import dialog, field, press

REQUIRED = QUESTIONS | {"age": QUESTIONS["age"] | {"required": True}}


@pytest.fixture
def home(shell, tmp_path):
    shell.push(StudyScreen(shell, new_study(tmp_path, protocol=short(questions=REQUIRED))))
    return shell.screens[-1]


@pytest.fixture
def study(home):
    return home.flow.study


def reword(study):
    study.amend(study.protocol.adjusted(consent={"version": "2", "text": "We also film you."}))


def test_a_first_visit_records_the_replies_the_guardian_and_the_operator(shell, home, study):
    home.operator.entry.setText("j.m.")
    press(shell, "F2")
    form = shell.screens[-1]
    age = form.about.questions["age"]
    form.agree.click()
    for typed, problem in (("", "needs a reply"), ("Ann", "from 5 to 110"), ("170", "5 to 110")):
        age.entry.setText(typed)
        press(shell, "Return")
        assert problem in age.problem.text()
        assert age.entry.hasFocus()
    assert not form.guardian.isVisible()
    age.entry.setText("17")
    press(shell, "Return")
    assert not study.signers.all()
    form.guardian.click()
    press(shell, "Return")

    (signer,) = study.signers.all()
    assert signer.consent == Consent(guardian=True)
    assert study.signers.replies(signer.code) == {"age": 17}
    (visit,) = study.overview.visits(signer)
    assert (visit.operator, visit.station) == ("JM", study.station)


def test_a_name_is_not_remembered_nor_is_the_operator_before_it(shell, home):
    home.operator.entry.setText("jm")
    assert Settings().operator == "JM"
    home.operator.entry.setText("Ann")
    assert Settings().text("operator") == ""
    assert "not a name" in home.operator.hint.text()


def test_a_reply_is_changed_later_and_not_by_scrolling(shell, home, study):
    code = study.signers.enrol(ALL, replies={"age": 40, "script": "Latin"}).code
    home.visits.ask_consent(code)
    questions = shell.screens[-1].about.questions
    down = QPointF(), QPointF(), QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton
    wheel = QWheelEvent(*down, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(questions["script"].entry, wheel)
    questions["age"].entry.setText("41")
    press(shell, "Return")
    assert study.signers.replies(code) == {"age": 41, "script": "Latin"}
    assert study.signers.get(code).consent == ALL


def test_a_new_text_is_asked_with_nothing_ticked_before_the_visit(shell, home, study):
    code = study.signers.enrol(ALL, replies={"age": 40}).code
    reword(study)
    home.visits.start_visit(code)
    form = shell.screens[-1]
    assert form.text.text() == "We also film you."
    assert not any(box.isChecked() for box in form.findChildren(QCheckBox))
    form.agree.click()
    press(shell, "Return")
    assert shell.screens[-1].visit.code == code
    assert study.signers.get(code).consent_version == "2"


def test_declining_a_new_text_starts_no_visit_and_can_take_back_a_permission(shell, home, study):
    code = study.signers.enrol(ALL, replies={"age": 40}).code
    reword(study)
    home.visits.start_visit(code)
    shell.screens[-1].decline_button.click()
    field(dialog(shell), QCheckBox, study.protocol.consent.published).click()
    dialog(shell).confirm_button.click()

    assert shell.screens[-1] is home
    signer = study.signers.get(code)
    assert (signer.consent, signer.consent_version) == (Consent(forged=True, training=True), "1")
    home.visits.start_visit(code)
    assert isinstance(shell.screens[-1], ConsentScreen)
