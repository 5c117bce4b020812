"""What the tests must do differently on Windows, macOS and Linux."""

import os
import sys

import pytest


def only_on(platform, needs):
    """A mark that skips a test elsewhere, and says what it needs."""
    name = {"linux": "Linux", "win32": "Windows"}[platform]
    return pytest.mark.skipif(sys.platform != platform, reason=f"{name} only: needs {needs}")


def offscreen(monitors):
    """QT_QPA_PLATFORM for a file of monitors. Qt splits it at colons, so it can name no drive."""
    return f"offscreen:configfile={os.path.splitdrive(monitors)[1]}"
