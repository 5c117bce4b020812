"""Applies the running platform's pen settings. If they fail, capture goes on without them."""

import ctypes
import logging
from functools import cache

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from sigcap.ui.pen import macos, x11
from sigcap.ui.pen.windows import WindowsInk


def prepare(window: QWidget) -> WindowsInk | None:
    """Make ready for pen input to `window`. On Windows, gives the source of precise times."""
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressTabletEvents, False)
    try:
        if QGuiApplication.platformName() == "cocoa":
            macos.stop_coalescing(ctypes.CDLL(macos.OBJC_RUNTIME))
        elif QGuiApplication.platformName() == "windows":
            ink = _windows_ink()
            ink.disable_gestures(int(window.winId()))
            return ink
    except Exception:
        logging.getLogger(__name__).exception("The platform's pen settings were not applied")
    return None


def smoothing_cure(device: str) -> str:
    """The command that stops the driver from smoothing this pen's samples, if it does."""
    return x11.smoothing_cure(device) if QGuiApplication.platformName() == "xcb" else ""


@cache
def _windows_ink() -> WindowsInk:
    library = ctypes.WinDLL  # type: ignore[attr-defined]
    ink = WindowsInk(library("user32"), library("kernel32"))
    app = QCoreApplication.instance()
    assert app is not None
    app.installNativeEventFilter(ink)
    return ink
