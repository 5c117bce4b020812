"""Pen settings for Windows, macOS and X11, which stop samples being merged or smoothed."""

import ctypes
import shlex
import subprocess
from ctypes import c_bool, c_char_p, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from sigcap.log import log_error
from sigcap.ui.pen.windows import WindowsInk

OBJC_RUNTIME = "/usr/lib/libobjc.A.dylib"
_UNSMOOTHED_WACOM_SETTINGS = {"RawSample": 1, "Suppress": 0}
_TOOL_TIMEOUT_S = 2
LIBINPUT_QUIRKS = Path("/etc/libinput/local-overrides.quirks")
_UNSMOOTHED_LIBINPUT_QUIRK = "AttrTabletSmoothing=0"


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


def smoothing_cure(device: str, platform: str) -> str:
    """A sentence on how to stop the driver smoothing this pen, or "" if none is needed."""
    if platform == "xcb" and (command := _xsetwacom_command(device)):
        return f"After each login, run: {command}"
    is_libinput = platform == "wayland" or (
        platform == "xcb" and "libinput " in _output_of("xinput", "list-props", device)
    )
    if is_libinput and not _has_libinput_quirk():
        return (
            f"Put the lines [Pens], MatchUdevType=tablet and {_UNSMOOTHED_LIBINPUT_QUIRK} in "
            f"{LIBINPUT_QUIRKS}, and log in again."
        )
    return ""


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
            if int(_output_of("xsetwacom", "get", device, name)) > raw
        ]
    except ValueError:
        return ""  # No xsetwacom, or another driver.
    commands = (
        ["xsetwacom", "set", device, name, str(_UNSMOOTHED_WACOM_SETTINGS[name])]
        for name in smoothing
    )
    return "; ".join(map(shlex.join, commands))


def _has_libinput_quirk() -> bool:
    """libinput cannot be asked whether it smooths, which it does for all pens but Wacom's AES."""
    try:
        return _UNSMOOTHED_LIBINPUT_QUIRK.encode() in LIBINPUT_QUIRKS.read_bytes().splitlines()
    except OSError:
        return False


def _output_of(*command: str) -> str:
    """What a driver's tool prints, or "" if it is missing or fails."""
    try:
        return subprocess.check_output(
            command, stderr=subprocess.DEVNULL, errors="replace", timeout=_TOOL_TIMEOUT_S
        )
    except (OSError, subprocess.SubprocessError):
        return ""
