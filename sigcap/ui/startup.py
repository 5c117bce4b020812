"""Makes the QApplication, or says in one sentence why it cannot be, where Qt would abort."""

import ctypes
import os
import sys
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication


def start_qt() -> QApplication:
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
