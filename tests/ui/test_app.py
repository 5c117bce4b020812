import os
import subprocess
import sys

from tests.remote import RemoteApp
from tests.systems import only_on


def sigcap(*arguments, environ=None):
    command = [sys.executable, "-m", "sigcap", *map(str, arguments)]
    return subprocess.run(command, env=environ, capture_output=True, text=True, timeout=120)


@only_on("linux", "a system without a display")
def test_no_display_is_one_sentence():
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    result = sigcap(environ={k: v for k, v in os.environ.items() if k not in unset})
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "sigcap: There is no display to open a window on: run this from a desktop session."
    ]


def test_a_missing_study_is_one_sentence(tmp_path):
    result = sigcap(tmp_path / "lost.sigcap")
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "lost.sigcap" in result.stderr


def test_an_unexpected_error_is_logged_without_its_text_and_the_app_goes_on(private_home):
    with RemoteApp(os.environ) as app:
        app.reach("StartScreen")
        app.ask("screen.first_tile.clicked.connect(lambda: int('x=12' + '.5')) and None")
        app.press("E")
        assert "ValueError" in app.ask("shell.toast.text()")
        app.reach("EnrolmentScreen")
    log = (private_home / "logs" / "sigcap.log").read_text()
    assert "ValueError" in log
    assert "12.5" not in log


def test_the_theme_and_muting_are_remembered():
    with RemoteApp(os.environ) as app:
        app.reach("StartScreen")
        for key in ("Ctrl+M", "Alt+V"):
            app.press(key)
        app.ask("QTest.keyClick(shell.menuBar().activeAction().menu(), 'd')")
        app.ask("QTest.qWait(100)")
    with RemoteApp(os.environ) as app:
        assert app.ask("shell.settings.flag('muted')")
        assert app.ask("shell.palette().window().color().lightness()") < 128
