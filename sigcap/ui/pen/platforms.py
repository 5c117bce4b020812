"""Pen settings for Windows, macOS and X11, which stop samples being merged or smoothed."""

import ctypes
import shlex
import subprocess
from ctypes import c_bool, c_char_p, c_void_p
from functools import cache
from typing import Any

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from sigcap.log import log_error
from sigcap.ui.pen.windows import WindowsInk

OBJC_RUNTIME = "/usr/lib/libobjc.A.dylib"
_UNSMOOTHED_WACOM_SETTINGS = {"RawSample": 1, "Suppress": 0}
_XSETWACOM_TIMEOUT_S = 2


def prepare(window: QWidget) -> WindowsInk | None:
    """Apply the platform's pen settings for `window`. A failure is logged, and capture goes on.

    Returns the source of precise timestamps on Windows, and None elsewhere.
    """
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressTabletEvents, False)
    try:
        if QGuiApplication.platformName() == "cocoa":
            stop_coalescing(ctypes.CDLL(OBJC_RUNTIME))
        elif QGuiApplication.platformName() == "windows":
            ink = _windows_ink()
            ink.disable_gestures(int(window.winId()))
            return ink
    except Exception as error:  # The pen works without these settings.
        log_error(error)
    return None


def smoothing_fix_command(device: str) -> str:
    """The shell command that stops the driver smoothing this pen, or "" if none is needed."""
    return _xsetwacom_command(device) if QGuiApplication.platformName() == "xcb" else ""


def stop_coalescing(objc: Any) -> None:
    """Stop macOS merging pen events, by calling [NSEvent setMouseCoalescingEnabled:NO]."""
    for lookup in (objc.objc_getClass, objc.sel_registerName):
        lookup.argtypes, lookup.restype = [c_char_p], c_void_p
    # On Apple silicon objc_msgSend must be called with the method's exact prototype.
    objc.objc_msgSend.argtypes, objc.objc_msgSend.restype = [c_void_p, c_void_p, c_bool], None
    event_class = objc.objc_getClass(b"NSEvent")
    objc.objc_msgSend(event_class, objc.sel_registerName(b"setMouseCoalescingEnabled:"), False)


@cache
def _windows_ink() -> WindowsInk:
    library = ctypes.WinDLL  # type: ignore[attr-defined]
    ink = WindowsInk(library("user32"), library("kernel32"))
    app = QCoreApplication.instance()
    assert app is not None
    app.installNativeEventFilter(ink)
    return ink


def _xsetwacom_command(device: str) -> str:
    try:
        smoothing = [
            name
            for name, raw in _UNSMOOTHED_WACOM_SETTINGS.items()
            if _wacom_setting(device, name) > raw
        ]
    except (OSError, ValueError, subprocess.SubprocessError):
        return ""  # No xsetwacom, or another driver.
    commands = (
        ["xsetwacom", "set", device, name, str(_UNSMOOTHED_WACOM_SETTINGS[name])]
        for name in smoothing
    )
    return "; ".join(map(shlex.join, commands))


def _wacom_setting(device: str, name: str) -> int:
    command = ["xsetwacom", "get", device, name]
    return int(
        subprocess.run(
            command, capture_output=True, check=True, timeout=_XSETWACOM_TIMEOUT_S
        ).stdout
    )
