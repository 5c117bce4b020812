from PySide6.QtWidgets import QWidget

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
    assert "must stay 2" in screen.effect.text()
    assert not screen.amend_button.isEnabled()
    setting("genuine_per_set").setValue(2)

    choose(page, "A number")
    setting("maximum", page).setText("many")
    assert "questions.schooling.maximum" in screen.editor.summary.text()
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
    dialog(shell).confirm_button.click()

    assert shell.screens[-1] is home
    number, stage = study.protocol.questions.values()
    assert (number.maximum, number.required) == (25.5, False)
    assert (stage.choices, stage.under_18) == (("Child", "Adult"), ("Child",))
    assert study.protocol.consent.version == "2"
