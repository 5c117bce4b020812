"""An armed full-screen pad in a process of its own, for the virtual pens to write on."""

import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from sigcap.ui.pen.pad import Pad
from sigcap.ui.shell import fill_screen
from sigcap.ui.widgets.basics import button, column, panel

_TIMEOUT_S = 180


@contextmanager
def running(module, environment, *arguments):
    """Runs `module`, which is to `report` once when ready. Gives a reader of its later reports."""
    command = [sys.executable, "-m", module, *arguments]
    root = Path(__file__).parents[2]
    with (
        ThreadPoolExecutor(1) as reader,
        subprocess.Popen(command, env=environment, cwd=root, stdout=subprocess.PIPE) as child,
    ):

        def next_report():
            line = reader.submit(child.stdout.readline).result(_TIMEOUT_S)
            return pickle.loads(bytes.fromhex(line.decode()))

        try:
            next_report()
            yield next_report
        finally:
            child.kill()


def report(value):
    print(pickle.dumps(value).hex(), flush=True)


def show_and_run(window):
    fill_screen(window, window.screen())
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    QTimer.singleShot(200, lambda: report("ready"))
    QApplication.exec()


def main(option=""):
    """Reports each Capture, and any click on the button that fills the top of the window."""
    QApplication([])
    pad = Pad()
    control = button("Control", lambda: report("clicked"))
    control.setFixedHeight(200)
    window = panel(column(control, pad))
    pad.set_end_delay(1.0)
    pad.take_finished.connect(report)
    if option == "stall":
        pad.take_started.connect(lambda: time.sleep(1.3))
    pad.arm()
    show_and_run(window)


if __name__ == "__main__":
    main(*sys.argv[1:])
