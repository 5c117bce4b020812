"""The window's entry point: starts Qt, shows a first screen, and shows errors without quitting."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import (
    QLibraryInfo,
    QMessageLogContext,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from sigcap.log import explain
from sigcap.ui.file_opener import FileOpener
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.theme import apply_theme


def run_app(
    first_screen: Callable[[Shell], Screen], then: Callable[[Shell], None] | None = None
) -> None:
    """Run the window until it is closed. `then` is called once the first screen is showing."""
    app = start_qt()
    app.setApplicationName("sigcap")
    app.setDesktopFileName("sigcap")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(Path(__file__).with_name("icons") / "sigcap.svg")))
    shell = Shell()

    def follow_theme() -> None:
        apply_theme(shell.settings.text("theme", "system"))

    follow_theme()
    app.styleHints().colorSchemeChanged.connect(follow_theme)
    shell.push(first_screen(shell))
    if app.platformName() == "cocoa":
        app.installEventFilter(FileOpener(shell))
    shell.show()
    shell.activateWindow()
    if shell.settings.problem:
        shell.warn(shell.settings.problem)
    sys.excepthook = lambda kind, error, traceback: shell.notify(explain(error), "bad")
    threading.excepthook = lambda caught: shell.warn(explain(caught.exc_value or Exception()))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Every take is already on disk.
    QTimer.singleShot(0, shell.live_worker.warm_up)
    if then:
        QTimer.singleShot(0, lambda: then(shell))
    app.exec()


def start_qt() -> QApplication:
    """Create the application. If Qt cannot start, exit with one sentence instead of aborting."""
    qInstallMessageHandler(_exit_if_fatal)
    app = QApplication(["sigcap"])
    qInstallMessageHandler(None)
    return app


def _exit_if_fatal(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        cause = _cause_on_linux() if sys.platform == "linux" else message.partition("\n")[0]
        print(f"sigcap: {cause}", file=sys.stderr, flush=True)
        os._exit(1)


def _cause_on_linux() -> str:
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        library = str(error).partition(":")[0]
        return f"The window needs {library}: install the system package that provides it."
    return "There is no display to open a window on: run this from a desktop session."
