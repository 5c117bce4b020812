"""A text field with the focus swallows no shortcut of its screen."""

import os
import string
import subprocess
import sys

import pytest

from tests.pens.x11 import VirtualPen

# In a process of its own, since the keys that a field claims depend on Qt's platform.
TRY_EVERY_LETTER = """
import string
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QSpinBox
from sigcap.ui.shell import Screen, Shell

app = QApplication([])
shell = Shell()
shell.push(screen := Screen(shell, ""))
fields = QLineEdit(), QSpinBox(), QPlainTextEdit()
for field in fields:
    screen.body.addWidget(field)
for letter in string.ascii_uppercase:
    QShortcut(f"Ctrl+{letter}", screen, lambda letter=letter: print(letter, end=""))
shell.show()
shell.activateWindow()
assert QTest.qWaitForWindowActive(shell, 60_000)
for field in fields:
    field.setFocus()
    for letter in string.ascii_uppercase:
        QTest.keyClick(shell.windowHandle(), Qt.Key(ord(letter)), Qt.ControlModifier)
    print()
shell.close()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="X11's key bindings need Linux")
def test_on_x11_a_field_keeps_only_the_clipboard_select_all_and_undo():
    with VirtualPen(1280, 720) as pen:
        environ = pen.environ() | {"SIGCAP_HOME": os.environ["SIGCAP_HOME"]}
        command = [sys.executable, "-c", TRY_EVERY_LETTER]
        result = subprocess.run(command, env=environ, capture_output=True, text=True, timeout=120)
    swallowed = [set(string.ascii_uppercase) - set(line) for line in result.stdout.splitlines()]
    assert len(swallowed) == 3, result.stderr
    assert all(set("CV") <= letters <= set("ACVXYZ") for letters in swallowed), swallowed
