"""What dialogs and labels do with a user's mistakes and with awkward text."""

from PySide6.QtGui import QFontMetrics

from sigcap.ui.widgets.basics import FittedLabel, Notice
from sigcap.ui.widgets.dialogs import Dialog, form, secret_field


def test_a_dialog_explains_the_disks_refusal_and_lets_a_secret_be_typed_afresh(shell, tmp_path):
    secret, action = secret_field(), (tmp_path / "missing").read_text
    asking = Dialog(shell, "Title", "Text", form(("Passphrase", secret)), action=action)
    secret.setText("wrong")
    asking.confirm_button.click()
    assert "missing" in asking.problem.text()
    assert "Errno" not in asking.problem.text()
    assert (asking.isVisible(), secret.selectionLength()) == (True, 5)
    asking.reject()


def test_a_long_path_does_not_widen_a_notice(qtbot):
    qtbot.addWidget(notice := Notice())
    notice.say("x" * 300, "bad")
    assert notice.minimumSizeHint().width() < 100


def test_no_line_breaks_within_two_of_three(qtbot):
    qtbot.addWidget(prompt := FittedLabel())
    prompt.set_largest(20)
    prompt.setText("2 of 3")
    metrics = QFontMetrics(prompt.fitting_font())
    assert prompt.height_wanted(metrics.horizontalAdvance("2 of")) == prompt.height_wanted(1000)
