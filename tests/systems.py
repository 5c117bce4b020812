"""What the tests must do differently on Windows, macOS and Linux."""

import ctypes
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest


def only_on(platform, needs):
    """A mark that skips a test elsewhere, and says what it needs."""
    name = {"linux": "Linux", "win32": "Windows"}[platform]
    return pytest.mark.skipif(sys.platform != platform, reason=f"{name} only: needs {needs}")


def offscreen(monitors):
    """QT_QPA_PLATFORM for a file in this folder. Qt splits it at colons, so it names no drive."""
    return f"offscreen:configfile={os.path.splitdrive(Path(__file__).with_name(monitors))[1]}"


@contextmanager
def unwritable_on_windows(*folders):
    """Everyone may only read these folders, as in Program Files."""
    try:
        for folder in folders:
            _allow_everyone(folder, "GRGX")
            with pytest.raises(PermissionError):
                (folder / "probe").touch()
        yield
    finally:
        for folder in folders:
            _allow_everyone(folder, "GA")


def _allow_everyone(path, rights):
    api, descriptor, the_access_list = ctypes.WinDLL("advapi32"), ctypes.c_void_p(), 4
    assert api.ConvertStringSecurityDescriptorToSecurityDescriptorW(
        f"D:P(A;OICI;{rights};;;WD)", 1, ctypes.byref(descriptor), None
    )
    assert api.SetFileSecurityW(str(path), the_access_list, descriptor)
