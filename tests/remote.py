"""The real `sigcap` command in a process of its own, whose window a test can look into."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


class RemoteApp:
    def __init__(self, environ, *arguments):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.remote", *map(str, arguments)],
            cwd=Path(__file__).parents[1],
            env=environ,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Not `communicate`: on Windows, a child that was just starting keeps the pipe open.
        with self.process:
            self.process.kill()

    def ask(self, expression):
        """Evaluate on the window's thread, where `shell` and its top `screen` are in scope."""
        print(expression, file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def wait_for(self, expression):
        return wait_for(lambda: self.ask(expression))

    def reach(self, screen_class):
        self.wait_for(f"type(screen).__name__ == {screen_class!r} and shell.isActiveWindow()")

    def press(self, key):
        self.wait_for("not is_double_press()")
        self.ask(f"QTest.keySequence(shell.windowHandle(), QKeySequence({key!r}))")

    def pad_box(self, share=0.6):
        """(left, top, width, height) of the middle of the screen's pad."""
        corner = "screen.pad.mapToGlobal(screen.pad.rect().topLeft()).toTuple()"
        left, top, width, height = self.ask(f"{corner} + screen.pad.size().toTuple()")
        margin = (1 - share) / 2
        return left + width * margin, top + height * margin, width * share, height * share


def _serve():
    from PySide6.QtCore import QObject, Qt, Signal
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from sigcap.cli.main import main
    from sigcap.ui.shell import Shell
    from sigcap.ui.widgets.double_press import is_double_press

    class Questions(QObject):
        asked = Signal(str)

    # Windows cannot watch a pipe, so a thread reads it. It reads a copy, since a pending read of
    # standard input would hold up the start of every child process there.
    pipe = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def read(questions):
        for expression in pipe:
            questions.asked.emit(expression)
        os._exit(0)

    def answer(expression):
        shell = next(each for each in QApplication.topLevelWidgets() if isinstance(each, Shell))
        scope = {"QTest": QTest, "QKeySequence": QKeySequence, "is_double_press": is_double_press}
        try:
            reply = {
                "value": eval(expression, scope | {"shell": shell, "screen": shell.screens[-1]})
            }
        except Exception as error:
            reply = {"error": repr(error)}
        print(json.dumps(reply, default=repr), flush=True)

    def listen_and_run(app, run=QApplication.exec):
        questions = Questions(app)
        questions.asked.connect(answer, Qt.QueuedConnection)
        threading.Thread(target=read, args=(questions,), daemon=True).start()
        return run()

    QApplication.exec = listen_and_run
    main()


if __name__ == "__main__":
    _serve()
