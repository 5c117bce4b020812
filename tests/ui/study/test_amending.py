from PySide6.QtWidgets import QWidget

from sigcap.ui import navigation
from sigcap.ui.start import StartScreen
from sigcap.ui.study.home import StudyScreen
from tests.study.collecting import collect, new_study
from tests.ui.driving import choose, dialog


def test_a_question_and_a_new_text_are_put_in_force_from_the_window(qtbot, shell, tmp_path):
    study = new_study(tmp_path)
    study.signers.enrol(None)
    collect(study, 1)
    shell.push(home := StudyScreen(shell, study))
    choose(home, "Amend the protocol…")
    screen = shell.screens[-1]
    page = screen.editor.pages["Questions"]

    def setting(path, parent=screen):
        return parent.findChild(QWidget, path)

    assert not screen.amend_button.isEnabled()
    setting("genuine_per_set").setValue(3)
    assert "“Signatures in a set” must stay 2" in screen.effect.text()
    assert not screen.amend_button.isEnabled()
    setting("genuine_per_set").setValue(2)

    choose(page, "A number")
    setting("maximum", page).setText("many")
    assert "“Questions: schooling: To”" in screen.editor.summary.text()
    setting("maximum", page).setText("25,5")
    choose(page, "A choice")
    page.name.selectAll()
    qtbot.keyClicks(page.name, "Life stage")
    setting("choices", page).setPlainText("Child\n\n Adult \n")
    setting("is_age", page).click()
    setting("under_18", page).setPlainText("Child")
    setting("required", page).click()
    setting("consent.text").setPlainText("We also film you.")
    screen.amend_button.click()
    assert "life_stage is put to 2 people" in dialog(shell).text.text()
    assert "“Consent: Text”" in dialog(shell).text.text()
    dialog(shell).confirm_button.click()

    assert shell.screens[-1] is home
    number, stage = study.protocol.questions.values()
    assert (number.maximum, number.required) == (25.5, False)
    assert (stage.choices, stage.under_18) == (("Child", "Adult"), ("Child",))
    assert study.protocol.consent.version == "2"


def test_neither_closing_the_window_nor_a_menu_discards_changes_unasked(shell, tmp_path):
    shell.push(StartScreen(shell))
    choose(navigation.show_study(shell, new_study(tmp_path)), "Amend the protocol…")
    screen = shell.screens[-1]
    screen.editor.form.set("sessions", 2)
    assert not shell.close()
    dialog(shell).reject()
    navigation.new_study(shell)
    assert shell.screens[-1] is screen
    dialog(shell).confirm_button.click()
    assert [type(each).__name__ for each in shell.screens] == ["StartScreen", "NewStudyScreen"]
