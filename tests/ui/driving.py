"""Using the offscreen window as an operator would."""

import time

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sigcap.ui.widgets.dialogs import Dialog
from sigcap.ui.widgets.double_press import is_double_press


def press(shell, *keys):
    for key in keys:
        shell.activateWindow()
        QTest.qWaitForWindowActive(shell)
        while is_double_press():
            QTest.qWait(20)
        QTest.keySequence(shell.windowHandle(), QKeySequence(key))
        QApplication.processEvents()


def settle(shell):
    """Wait for every background answer, and for the work that an answer starts."""
    deadline = time.monotonic() + 300
    for _ in range(4):
        QApplication.processEvents()
        while shell.live_worker.busy or shell.long_worker.busy:
            assert time.monotonic() < deadline
            time.sleep(0.005)
            QApplication.processEvents()


def dialog(shell):
    (shown,) = (each for each in shell.findChildren(Dialog) if each.isVisible())
    return shown


def close_discarding(shell):
    """Close the window, giving up unsaved work without being asked. False if it refuses."""
    for screen in shell.screens:
        screen.loss = lambda: None
    return shell.close()


def field(parent, kind, name):
    (found,) = (each for each in parent.findChildren(kind) if each.accessibleName() == name)
    return found


def choose(parent, text):
    """Trigger the menu entry that reads `text`."""
    (action,) = (a for a in parent.findChildren(QAction) if a.text().replace("&", "") == text)
    action.trigger()


def answer(shell, key):
    """Answer a visit's question, once it has been on show for long enough."""
    deadline = time.monotonic() + 60
    while not shell.screens[-1].question.is_answerable:
        assert time.monotonic() < deadline
        QTest.qWait(20)
    press(shell, key)
