from PySide6.QtGui import QFileOpenEvent

from sigcap.ui import navigation
from sigcap.ui.file_opener import FileOpener
from sigcap.ui.start import StartScreen
from tests.study.collecting import new_study


def double_click(shell, qapp, path):
    is_taken = FileOpener(shell).eventFilter(qapp, QFileOpenEvent(str(path)))
    qapp.processEvents()
    return is_taken


def test_a_study_opens_unless_someone_is_signing(shell, qapp, tmp_path):
    new_study(tmp_path).close()
    shell.push(StartScreen(shell))
    assert not double_click(shell, qapp, tmp_path / "script.py")
    navigation.check_tablet(shell)
    assert double_click(shell, qapp, tmp_path / "study.sigcap")
    assert shell.is_signing
    assert "Finish here first" in shell.toast.text()
    shell.pop()
    double_click(shell, qapp, tmp_path / "study.sigcap")
    assert shell.screens[-1].flow.study.path.name == "study.sigcap"
