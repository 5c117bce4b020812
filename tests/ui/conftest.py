import pytest

from sigcap.ui.shell import Shell
from sigcap.ui.theme import apply_theme


@pytest.fixture
def shell(qtbot, qapp):
    """A shown main window. Its background processes end with the test."""
    window = Shell()
    if not qapp.styleSheet():
        qapp.setStyle("Fusion")
        apply_theme("light")
    window.settings.set("muted", True)
    qtbot.addWidget(window)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield window
    window.engine.stop()
    window.jobs.stop()
