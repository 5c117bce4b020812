"""Using the offscreen window as an operator would."""

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sigcap.ui.widgets.dialogs import Dialog


def press(shell, *keys):
    for key in keys:
        shell.activateWindow()
        QTest.qWaitForWindowActive(shell)
        QTest.keySequence(shell.windowHandle(), QKeySequence(key))
        QApplication.processEvents()


def settle(qtbot, shell):
    """Wait for every background answer."""
    qtbot.waitUntil(lambda: not (shell.engine.busy or shell.jobs.busy), timeout=180_000)
    QApplication.processEvents()


def dialog(shell):
    (shown,) = (each for each in shell.findChildren(Dialog) if each.isVisible())
    return shown


def field(parent, kind, name):
    (found,) = (each for each in parent.findChildren(kind) if each.accessibleName() == name)
    return found


def choose(parent, text):
    """Trigger the menu entry that reads `text`."""
    (action,) = (a for a in parent.findChildren(QAction) if a.text().replace("&", "") == text)
    action.trigger()
