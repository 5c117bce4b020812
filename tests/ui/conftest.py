import gc
import math
import sys
import threading
import time
from functools import partial

import pytest
import shiboken6
from PySide6.QtCore import QEvent, QTimer

from sigcap.ui.shell import Shell
from sigcap.ui.theme import apply_theme
from tests.ui.driving import close_discarding


def _alive(qapp):
    qapp.processEvents()
    qapp.sendPostedEvents(None, QEvent.DeferredDelete)
    timers = (each for each in gc.get_objects() if type(each) is QTimer)
    running = (each for each in timers if shiboken6.isValid(each) and each.isActive())
    return {*threading.enumerate(), *qapp.topLevelWidgets(), *running}


@pytest.fixture(autouse=True)
def no_leaks(qapp):
    """Fails a test that leaves a thread, a running timer or a window behind."""
    before = _alive(qapp)
    yield
    deadline = time.monotonic() + 20  # A thread that was told to end may need a moment.
    while (leaked := _alive(qapp) - before) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not leaked


@pytest.fixture
def qtbot(qtbot):
    """Gives up waiting after a minute. Its own five seconds are too few on a busy machine."""
    for name in ("waitUntil", "waitActive", "waitExposed"):
        setattr(qtbot, name, partial(getattr(qtbot, name), timeout=60_000))
    return qtbot


@pytest.fixture(autouse=True)
def double_press(monkeypatch):
    """Tests press keys faster than people do. Those of a double press set the time themselves."""

    def lasts(seconds):
        monkeypatch.setattr("sigcap.ui.widgets.double_press._DOUBLE_PRESS_S", seconds)

    monkeypatch.setattr("sigcap.ui.widgets.double_press._last_step_s", -math.inf)
    lasts(0)
    return lasts


@pytest.fixture(autouse=True)
def printers(monkeypatch):
    """The names of the printers that the window finds: none, unless a test adds some."""
    names = []
    monkeypatch.setattr("sigcap.ui.slip.printer_names", lambda: names)
    return names


@pytest.fixture
def shell(no_leaks, qtbot, qapp, monkeypatch):
    """A shown main window. Its background processes end with the test."""
    if sys.platform == "linux":
        from tests.ui.forking import Forking

        monkeypatch.setattr("sigcap.flows.jobs._SPAWN", Forking())
    window = Shell()
    if not qapp.styleSheet():
        qapp.setStyle("Fusion")
        apply_theme("light")
    window.settings.set("muted", True)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield window
    closed = close_discarding(window)
    window.live_worker.stop()
    window.long_worker.stop()
    window.deleteLater()
    assert closed
